paretune_module(cluster paretune_campaign)
target_compile_definitions(paretune_cluster PRIVATE PARETUNE_VERSION="${PROJECT_VERSION}")
