paretune_suite(paretune_user paretune_measure)
target_compile_definitions(test_commands PRIVATE $<$<BOOL:${PARETUNE_SANITIZE}>:PARETUNE_SANITIZE>)
