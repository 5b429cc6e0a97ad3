paretune_module(user paretune_harness)
target_compile_definitions(paretune_user PRIVATE PARETUNE_BINARY="$<TARGET_FILE:paretune>")
add_dependencies(paretune_user paretune)
