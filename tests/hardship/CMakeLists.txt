paretune_script_suite()
