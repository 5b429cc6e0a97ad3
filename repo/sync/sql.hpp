#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

namespace paretune::sync {

/// Starts a prepared statement anew with these values.
SQLite::Statement& with(SQLite::Statement& statement, const auto&... values) {
    statement.reset();
    SQLite::bind(statement, values...);
    return statement;
}

/// Runs a statement once, and returns how many rows it changed.
int execute(SQLite::Database& database, const char* sql, const auto&... values) {
    SQLite::Statement statement(database, sql);
    return with(statement, values...).exec();
}

/// The first column of the first row, or a zero or empty value if there is none.
template <typename T>
T first_value(SQLite::Database& database, const char* sql, const auto&... values) {
    SQLite::Statement row(database, sql);
    if (!with(row, values...).executeStep()) {
        return {};
    }
    if constexpr (std::is_same_v<T, std::string>) {
        return row.getColumn(0).getString();
    } else {
        return static_cast<T>(row.getColumn(0).getInt64());
    }
}

} // namespace paretune::sync
