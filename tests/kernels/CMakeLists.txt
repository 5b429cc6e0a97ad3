find_package(OpenCL REQUIRED)
paretune_suite(paretune_program OpenCL::OpenCL)

# Oclgrind is a device that reports the overruns and races which a real one hides.
find_program(OCLGRIND oclgrind)
add_test(NAME kernels_under_oclgrind COMMAND oclgrind --check-api --data-races --uniform-writes $<TARGET_FILE:test_kernels>)
set_tests_properties(kernels_under_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind - "
                     DISABLED $<NOT:$<BOOL:${OCLGRIND}>>)
