# paretune_program(NAME): the current folder's cli/*.cpp and the module NAME as the executable paretune-NAME.
function(paretune_program name)
    file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
    add_executable(paretune-${name} ${sources})
    target_link_libraries(paretune-${name} PRIVATE paretune_${name} paretune_host)
    set_target_properties(paretune-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    set_property(GLOBAL APPEND PROPERTY PARETUNE_EXECUTABLES paretune-${name})
endfunction()
