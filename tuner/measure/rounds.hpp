#pragma once

#include "tuner/measure/ledger.hpp"
#include "tuner/measure/runs.hpp"

// What each round of a comparison says of a configuration. Intervals rest on how those figures scatter.

namespace paretune::measure {

/// How often a configuration runs in a round: once, unless the first objective is a statistic that takes several.
std::size_t runs_in_a_round(const Goal& goal);

/// The costs in each round, starting with round `first`. Empty if an objective is missing.
std::vector<repo::Costs> costs_of_rounds(const Ledger& ledger, const Runs& runs, std::size_t first = 0);

/// The first objective's cost in each round of a trial, from one result for each workload. Empty if it is missing, or
/// rests on a figure that is noisy and was taken only once.
std::vector<double> costs_by_round(const Ledger& ledger, std::span<const repo::Result> results);

} // namespace paretune::measure
