paretune_suite(paretune_gemm paretune_user)
add_dependencies(test_gemm paretune-gemm)
target_compile_definitions(test_gemm PRIVATE PARETUNE_GEMM="$<TARGET_FILE:paretune-gemm>")

find_program(OCLGRIND oclgrind)
add_test(NAME gemm_under_oclgrind
         COMMAND oclgrind --check-api --data-races --uniform-writes $<TARGET_FILE:test_gemm> "--test-case=every tiling*")
set_tests_properties(gemm_under_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind - "
                     DISABLED $<NOT:$<BOOL:${OCLGRIND}>>)
