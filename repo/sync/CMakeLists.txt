find_package(simdjson REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
paretune_module(sync paretune_repo)
target_link_libraries(paretune_sync PRIVATE simdjson::simdjson PkgConfig::curl)
