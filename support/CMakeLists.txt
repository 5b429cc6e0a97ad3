pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
find_package(ZLIB REQUIRED)
paretune_module(support fmt::fmt nlohmann_json::nlohmann_json PkgConfig::sodium ZLIB::ZLIB)
