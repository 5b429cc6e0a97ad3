paretune_suite(paretune_bodyparts paretune_user)
add_dependencies(test_bodyparts paretune-bodyparts)
target_compile_definitions(test_bodyparts PRIVATE PARETUNE_BODYPARTS="$<TARGET_FILE:paretune-bodyparts>")
