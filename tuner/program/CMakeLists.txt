pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
paretune_module(program paretune_datasets paretune_expression paretune_space PkgConfig::re2)
