find_package(CLI11 REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(paretune ${sources})
target_link_libraries(paretune PRIVATE paretune_campaign paretune_cluster paretune_exchange paretune_learn
                      paretune_recorded paretune_report paretune_reproduce paretune_server paretune_sync paretune_web
                      CLI11::CLI11)
target_compile_definitions(paretune PRIVATE PARETUNE_VERSION="${PROJECT_VERSION}")
set_target_properties(paretune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# It takes as long as the rest, and seldom changes.
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
