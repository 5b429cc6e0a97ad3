find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(paretune ${sources})
target_link_libraries(paretune PRIVATE paretune_campaign paretune_recorded CLI11::CLI11)
target_compile_definitions(paretune PRIVATE PARETUNE_VERSION="${PROJECT_VERSION}")
set_target_properties(paretune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Parsing a command line takes no time, and optimising CLI11 takes long.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
