#pragma once

#include "repo/store.hpp"

// What a crowd's results say together. A vote is one contributor's ratio of a configuration to the default, both
// measured in the same trial on the same machine. However many results and machines a contributor has, that is one
// vote.

namespace paretune::repo {

/// A configuration that was measured against the default at least once.
struct Solution {
    Bindings config;
    /// How many times better than the default: the lower median of the votes, a failure counting as 0.
    double ratio = 0;
    /// The lowest ratio of those for whom it worked. Below 1, that is the worst slowdown.
    double worst = 0;
    /// The median of the metric itself.
    double value = 0;
    /// Contributors who measured it, failures included.
    std::size_t votes = 0;
    /// Contributors, other than the first, for whom it beat the default.
    std::size_t confirmations = 0;
    /// Contributors for whom it was wrong, crashed, hung or did not build.
    std::size_t failures = 0;
    /// The result behind the median, to show or replay.
    std::string id;
};

/// One version of a program, with one dataset and size, on one device under one driver.
struct Board {
    /// That of the most recent contributor.
    Context context;
    /// The `StoredContext::key` of each context that belongs here.
    std::vector<std::int64_t> keys;
    std::size_t contributors = 0;
    /// The median over contributors of the default's metric; 0 if nobody has held a trial.
    double default_value = 0;
    /// Best first. Gains that another contributor confirmed come before gains that stand alone. The default is one of
    /// them, with the ratio 1.
    std::vector<Solution> solutions;
};

struct RankingQuery {
    std::string metric = "time";
    bool maximize = false;
    /// For each board.
    std::size_t most_solutions = 10;
};

/// The boards of these contexts. Those of one version and input stand together, best first by their leader's value.
std::vector<Board> rank(const Store& store, std::span<const StoredContext> contexts, const RankingQuery& query);

/// One board for all of these contexts, such as every device of an architecture. There must be at least one.
Board rank_together(const Store& store, std::span<const StoredContext> contexts, const RankingQuery& query);

} // namespace paretune::repo
