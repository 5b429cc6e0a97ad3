#pragma once

#include "tuner/program/program.hpp"
#include "tuner/recorded/recording.hpp"
#include "tuner/search/strategy.hpp"

namespace paretune::recorded {

struct Goal {
    /// At least one.
    std::vector<program::Objective> objectives;
    std::vector<std::string> requirements;
};

/// A recording as a strategy meets it.
struct RecordedProblem {
    search::Problem problem;
    /// One for each point of the space.
    std::vector<search::Observation> observations;
};

/// Parameters and metrics of the priors are matched by name, and their rows outside the space are left out.
/// Throws InputError.
RecordedProblem pose(const Recording& recording, const Goal& goal, std::span<const Recording> priors);

} // namespace paretune::recorded
