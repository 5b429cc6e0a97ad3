#pragma once

#include "repo/rows.hpp"
#include "repo/store.hpp"

namespace paretune::repo {

/// One transaction that adds results to a store. Without `commit`, nothing changes. Use it inside `naming_failures`.
class Appender {
public:
    explicit Appender(Store& store);

    /// The context's key, which it is given if it is new.
    std::int64_t place(const Context& context);

    /// Checks the result and sets its id. Returns whether it was new.
    bool add(std::int64_t key, const Context& context, Result& result);

    /// The new row's sequence number, or nothing if the id was there already.
    std::optional<std::int64_t> add(std::int64_t key, const ResultRow& row);

    void commit() { transaction_.commit(); }

private:
    SQLite::Database& database_;
    SQLite::Transaction transaction_;
    SQLite::Statement place_;
    SQLite::Statement insert_;
};

} // namespace paretune::repo
