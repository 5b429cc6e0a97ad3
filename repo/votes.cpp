#include "repo/votes.hpp"

#include "repo/front.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

namespace paretune::repo {

Votes::Votes(const Store& store, const RankingQuery& query)
    : maximize_(query.maximize),
      in_trials_(std::make_unique<SQLite::Statement>(
          store.database(), "SELECT trial, baseline, config, id, metrics ->> ?2 FROM results "
                            "INDEXED BY results_in_trials WHERE context = ?1 AND trial != '' AND status = 'ok' "
                            "ORDER BY trial DESC, baseline DESC")),
      failed_(std::make_unique<SQLite::Statement>(
          store.database(), "SELECT context, status = 'timeout' FROM results INDEXED BY results_that_failed "
                            "WHERE config = ? AND status != 'ok' AND NOT (status = 'timeout' AND stopped_early)")) {
    // A JSON path cannot spell a quotation mark, so such a name finds nothing.
    const bool has_path = query.metric.find('"') == std::string::npos;
    in_trials_->bind(2, "$.\"" + (has_path ? query.metric : " ") + "\"");
}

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
        const SQLite::Column value = row.getColumn(4);
        if (value.isNull()) {
            continue;
        }
        const bool is_baseline = row.getColumn(1).getInt() != 0;
        if (const std::string_view its_trial = row.getColumn(0).getText(); is_baseline) {
            trial = its_trial;
            baseline = value.getDouble();
        } else if (its_trial != trial) {
            continue;
        }
        found.push_back({row.getColumn(2).getText(), advantage(sign * value.getDouble(), sign * baseline),
                         value.getDouble(), is_baseline, row.getColumn(3).getText()});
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
