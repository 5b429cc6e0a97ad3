paretune_suite(paretune_kmeans paretune_user)
add_dependencies(test_reduce paretune-reduce paretune-kmeans paretune-pca)
target_compile_definitions(test_reduce PRIVATE PARETUNE_BIN="${PROJECT_BINARY_DIR}")
