#pragma once

#include "repo/ranking.hpp"

#include <unordered_map>

namespace SQLite {
class Statement;
}

namespace paretune::repo {

/// One configuration against the default, in one trial.
struct Comparison {
    /// As stored, so that only the few that are shown need to be parsed.
    std::string config;
    double ratio = 0;
    double value = 0;
    bool is_baseline = false;
    std::string id;
};

struct Failure {
    std::int64_t context = 0;
    bool is_timeout = false;
};

/// Reads what rankings rest on from two small indexes, however many results the searches left.
class Votes {
public:
    Votes(const Store& store, const RankingQuery& query);
    ~Votes();

    /// Of every trial in which the default worked, the default included.
    std::vector<Comparison> comparisons(std::int64_t context);

    /// In any context. A run that was cut short for being slow is no failure.
    const std::vector<Failure>& failures(const std::string& config);

private:
    /// The metric's name as stored metrics spell it, with its colon.
    std::string key_;
    bool maximize_;
    std::unique_ptr<SQLite::Statement> in_trials_;
    std::unique_ptr<SQLite::Statement> failed_;
    std::unordered_map<std::string, std::vector<Failure>> failures_;
};

} // namespace paretune::repo
