paretune_suite(paretune_limbs paretune_user)
add_dependencies(test_limbs paretune-limbs)
target_compile_definitions(test_limbs PRIVATE PARETUNE_LIMBS="$<TARGET_FILE:paretune-limbs>")
