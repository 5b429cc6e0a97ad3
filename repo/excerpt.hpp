#pragma once

#include "repo/histories.hpp"

// A verdict on a long history rests on few of its configurations. Which those are takes a pass over all its rows to
// find out, so whoever extended it leaves the list in the store.

namespace paretune::repo {

/// Counts of configurations by `failure_kind`.
using FailureCounts = std::map<std::string, std::size_t, std::less<>>;

/// All the results of some of a history's configurations: the first, those in trials, those at either end of each
/// metric, some failures of each kind, and a sample of the rest.
struct Excerpt {
    History history;
    /// The least and the greatest that a metric can be in what was left out.
    std::map<std::string, std::pair<double, double>, std::less<>> bounds;
    /// Of what was left out.
    FailureCounts failures;
};

/// Nothing if the history is short, or if doubts about its reference call for all of it.
std::optional<Excerpt> read_excerpt(const Store& store, const UnreadHistory& unread);

/// Brings the lists of all long local and imported histories up to date. Throws RunError.
void prepare_excerpts(Store& store);

} // namespace paretune::repo
