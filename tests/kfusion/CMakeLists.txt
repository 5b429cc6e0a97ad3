paretune_suite(paretune_kfusion)
add_dependencies(test_kfusion paretune-kfusion)
target_compile_definitions(test_kfusion PRIVATE PARETUNE_KFUSION="$<TARGET_FILE:paretune-kfusion>")
