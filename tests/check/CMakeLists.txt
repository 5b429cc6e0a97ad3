paretune_suite()
add_dependencies(test_check paretune)
target_compile_definitions(test_check PRIVATE PARETUNE_BINARY="$<TARGET_FILE:paretune>")
