#include "repo/votes.hpp"

#include "repo/front.hpp"
#include "repo/json_text.hpp"
#include "repo/sql.hpp"

#include <charconv>

namespace paretune::repo {
namespace {

/// The number after `key` in stored metrics, which have no spaces and no text but their keys. Parsing all of them
/// would be most of a ranking's time.
std::optional<double> number_after(std::string_view key, std::string_view metrics) {
    for (std::size_t at = metrics.find(key, 1); at != std::string_view::npos; at = metrics.find(key, at + 1)) {
        if (double value = 0;
            (metrics[at - 1] == ',' || at == 1) &&
            std::from_chars(metrics.begin() + at + key.size(), metrics.end(), value).ec == std::errc()) {
            return value;
        }
    }
    return std::nullopt;
}

} // namespace

Votes::Votes(const Store& store, const RankingQuery& query)
    : key_(json_text(query.metric) + ':'), maximize_(query.maximize),
      in_trials_(std::make_unique<SQLite::Statement>(
          store.database(), "SELECT trial, baseline, config, id, metrics FROM results "
                            "INDEXED BY results_in_trials WHERE context = ?1 AND trial != '' AND status = 'ok' "
                            "ORDER BY trial DESC, baseline DESC")),
      failed_(std::make_unique<SQLite::Statement>(
          store.database(), "SELECT context, status = 'timeout' FROM results INDEXED BY results_that_failed "
                            "WHERE config = ? AND status != 'ok' AND NOT (status = 'timeout' AND stopped_early)")) {}

Votes::~Votes() = default;

std::vector<Comparison> Votes::comparisons(std::int64_t context) {
    SQLite::Statement& row = *in_trials_;
    row.reset();
    row.bind(1, context);
    std::vector<Comparison> found;
    std::string trial;
    double baseline = 0;
    const double sign = maximize_ ? -1 : 1;
    while (row.executeStep()) {
        const std::optional<double> value = number_after(key_, text_in(row, 4));
        if (!value) {
            continue;
        }
        const bool is_baseline = row.getColumn(1).getInt() != 0;
        if (const std::string_view its_trial = text_in(row, 0); is_baseline) {
            trial = its_trial;
            baseline = *value;
        } else if (its_trial != trial) {
            continue;
        }
        found.push_back({std::string(text_in(row, 2)), advantage(sign * *value, sign * baseline), *value, is_baseline,
                         std::string(text_in(row, 3))});
    }
    return found;
}

const std::vector<Failure>& Votes::failures(const std::string& config) {
    const auto [place, is_new] = failures_.try_emplace(config);
    if (is_new) {
        failed_->reset();
        failed_->bind(1, config);
        while (failed_->executeStep()) {
            place->second.push_back({failed_->getColumn(0).getInt64(), failed_->getColumn(1).getInt() != 0});
        }
    }
    return place->second;
}

} // namespace paretune::repo
