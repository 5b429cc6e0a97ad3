#pragma once

#include "repo/ranking.hpp"
#include "tuner/campaign/kinship.hpp"
#include "tuner/campaign/subject.hpp"

#include <set>

namespace paretune::campaign {

/// A configuration that did well elsewhere. Nothing has checked it here.
struct Suggestion {
    /// Its configuration is one that the local program declares.
    repo::Solution solution;
    /// As the median contributor measured them, on their device.
    Metrics metrics;
    Kinship kinship = Kinship::none;
    std::set<std::string> devices;
};

struct SuggestionLimits {
    std::size_t most = 1;
    Kinship farthest = Kinship::vendor;
};

/// The solutions that `contexts` hold for the subject's inputs and goal: first those of the device itself, best first,
/// then those of ever more distant relatives. With several datasets, a solution must have worked on all.
std::vector<Suggestion> suggest_from(const repo::Store& store, std::span<const repo::StoredContext> contexts,
                                     const Subject& subject, Relatives& relatives, const SuggestionLimits& limits);

/// The contexts of this version of the program. A command's version is known only once it has been built here; until
/// then, that version of its name stands in which the most contributors have.
std::vector<repo::StoredContext> contexts_of_version(const repo::Store& store, const program::Program& program);

} // namespace paretune::campaign
