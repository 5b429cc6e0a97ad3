#pragma once

#include "tuner/measure/evaluator.hpp"

#include <optional>

namespace paretune::campaign {

/// With neither limit, the strategy decides when to stop.
struct Budget {
    std::optional<std::size_t> configurations;
    std::optional<double> seconds;
};

enum class Ending { space_exhausted, budget_spent, time_spent, converged, interrupted };

/// The one loop of every campaign, live or simulated and on one worker or many,
/// and the only owner of the budget.
/// `spent` configurations were told to the strategy beforehand, and count against the budget.
Ending run_loop(search::Strategy& strategy, measure::Evaluator& evaluator, const Budget& budget, std::size_t spent,
                const std::function<void(const search::Observation&)>& on_outcome);

} // namespace paretune::campaign
