paretune_suite()
