paretune_suite(paretune_network paretune_user)
add_dependencies(test_network paretune-network)
target_compile_definitions(test_network PRIVATE PARETUNE_NETWORK="$<TARGET_FILE:paretune-network>")

find_program(OCLGRIND oclgrind)
add_test(NAME network_under_oclgrind
         COMMAND oclgrind --check-api --data-races --uniform-writes $<TARGET_FILE:test_network> "--test-suite=tiny")
set_tests_properties(network_under_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind - "
                     DISABLED $<NOT:$<BOOL:${OCLGRIND}>>)
