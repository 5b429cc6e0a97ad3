# Separate tests, so that ctest shows when Slurm's is skipped.
add_dependencies(suites paretune)
foreach(name IN ITEMS workers turns progress slurm)
    add_test(NAME ${name} COMMAND ${PARETUNE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                  ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT PARETUNE=$<TARGET_FILE:paretune>)
endforeach()
set_tests_properties(slurm PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED \\[")
