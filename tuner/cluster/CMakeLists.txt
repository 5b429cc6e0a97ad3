paretune_module(cluster paretune_campaign)
target_compile_definitions(paretune_cluster PRIVATE PARETUNE_VERSION="${PROJECT_VERSION}")

add_executable(cluster_replay EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/cluster_replay.cpp)
target_link_libraries(cluster_replay PRIVATE paretune_cluster)
set_target_properties(cluster_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
