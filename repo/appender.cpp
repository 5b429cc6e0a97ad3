#include "repo/appender.hpp"

#include "repo/json_text.hpp"

#include <SQLiteCpp/VariadicBind.h>

namespace paretune::repo {

Appender::Appender(Store& store)
    : database_(store.database()), transaction_(database_, SQLite::TransactionBehavior::IMMEDIATE),
      place_(database_, "INSERT INTO contexts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) "
                        "ON CONFLICT DO UPDATE SET program = program RETURNING context"),
      insert_(database_, "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                         "ON CONFLICT (id) DO NOTHING") {}

std::int64_t Appender::place(const Context& context) {
    SQLite::bind(place_, context.fingerprint, context.program, context.dataset, context.dataset_hash,
                 json_text(context.sizes), json_text(context.platform), std::string(name_of(context.origin.kind)),
                 context.origin.source);
    place_.executeStep();
    const std::int64_t key = place_.getColumn(0).getInt64();
    place_.reset();
    return key;
}

bool Appender::add(std::int64_t key, const Context& context, Result& result) {
    check_possible(result);
    result.id = result_id(context, result);
    return add(key, row_of(result)).has_value();
}

std::optional<std::int64_t> Appender::add(std::int64_t key, const ResultRow& row) {
    SQLite::bind(insert_, row.id, key, row.config, row.status, row.reason, row.samples, row.metrics, row.stage,
                 int{row.stopped_early}, row.deadline, int{row.verified}, row.reference, row.trial, int{row.baseline},
                 row.measured_at);
    const bool is_new = insert_.exec() > 0;
    insert_.reset();
    return is_new ? std::optional(database_.getLastInsertRowid()) : std::nullopt;
}

} // namespace paretune::repo
