paretune_script_suite()
add_dependencies(suites installable)
