pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
find_path(RAPIDJSON rapidjson/reader.h REQUIRED)
paretune_module(exchange paretune_recorded PkgConfig::libarchive)
target_include_directories(paretune_exchange SYSTEM PRIVATE ${RAPIDJSON})
