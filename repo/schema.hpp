#pragma once

#include <filesystem>

namespace SQLite {
class Database;
}

namespace paretune::repo {

/// Whether the database is a store of the current version; false if it is new or older.
/// Throws InputError, having changed nothing, if it is newer or belongs to another program.
bool is_current(SQLite::Database& database, const std::filesystem::path& file);

/// Brings a new or older store up to date, all at once or not at all.
void migrate(SQLite::Database& database, const std::filesystem::path& file);

} // namespace paretune::repo
