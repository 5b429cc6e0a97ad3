#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

namespace paretune::repo {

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

/// Valid until the statement moves on.
inline std::string_view text_in(SQLite::Statement& row, int column) {
    const SQLite::Column cell = row.getColumn(column);
    const char* text = cell.getText();
    return {text, static_cast<std::size_t>(cell.getBytes())};
}

/// While it lasts all statements see one state of the store, and take no locks of their own. Unlike a transaction, it
/// may stand inside another.
class Snapshot {
public:
    explicit Snapshot(SQLite::Database& database) : under_way_(database, "SELECT 1 FROM sqlite_schema") {
        under_way_.executeStep();
    }

private:
    SQLite::Statement under_way_;
};

} // namespace paretune::repo
