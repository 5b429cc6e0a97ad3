# It is compiled with every test build, so that it cannot rot, and linked only where Clang brings libFuzzer.
add_library(fuzz_targets OBJECT targets.cpp)
target_link_libraries(fuzz_targets PUBLIC paretune_campaign paretune_exchange paretune_server)
add_dependencies(suites fuzz_targets)
if(PARETUNE_SANITIZE)
    add_executable(fuzz)
    target_link_libraries(fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)
    set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
