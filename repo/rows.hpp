#pragma once

#include "repo/result.hpp"
#include "repo/sql.hpp"
#include "support/error.hpp"

#include <filesystem>
#include <functional>

// The store's rows, for the parts of repo/ that have queries of their own.

namespace paretune::repo {

/// Select these `FROM contexts LEFT JOIN contributors USING (source)`.
constexpr std::string_view context_columns =
    "program, fingerprint, dataset, dataset_hash, sizes, platform, origin, source, nickname";
constexpr int context_column_count = 9;

constexpr std::string_view result_columns = "id, config, status, reason, samples, metrics, stage, stopped_early, "
                                            "deadline, verified, reference, trial, baseline, measured_at";

/// A result as those columns hold it, with its JSON unparsed.
struct ResultRow {
    std::string id;
    std::string config;
    std::string status;
    std::string reason;
    std::string samples;
    std::string metrics;
    std::string stage;
    bool stopped_early = false;
    double deadline = 0;
    bool verified = false;
    std::string reference;
    std::string trial;
    bool baseline = false;
    std::int64_t measured_at = 0;
};

ResultRow row_of(const Result& result);

/// Read those columns, which start at `first`.
Context context_in(SQLite::Statement& row, int first);
ResultRow row_in(SQLite::Statement& row, int first);
Result result_in(SQLite::Statement& row, int first);
Bindings bindings_in(std::string_view json);
Metrics metrics_in(std::string_view json);

constexpr std::string_view read_remedy = "restore the store from a copy, or name another with --store";

/// Runs `action`, and throws a RunError that names the store if anything goes wrong inside SQLite or with what it
/// holds.
void naming_failures(const std::filesystem::path& file, std::string_view remedy, const std::function<void()>& action);

} // namespace paretune::repo
