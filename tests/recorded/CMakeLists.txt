paretune_suite(paretune_recorded)
add_dependencies(test_recorded paretune)
target_compile_definitions(test_recorded PRIVATE PARETUNE_BINARY="$<TARGET_FILE:paretune>")
