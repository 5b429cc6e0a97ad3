find_package(SQLiteCpp REQUIRED)
find_package(SQLite3 REQUIRED)
paretune_module(repo paretune_support SQLiteCpp SQLite::SQLite3)
