find_library(RAPIDCHECK rapidcheck REQUIRED)
paretune_module(harness paretune_support ${RAPIDCHECK})
target_compile_definitions(paretune_harness PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           PRIVATE PARETUNE_SOURCE="${PROJECT_SOURCE_DIR}")
