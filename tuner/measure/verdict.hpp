#pragma once

#include "tuner/measure/rounds.hpp"
#include "tuner/measure/statistics.hpp"

namespace paretune::measure {

/// What the results in a ledger come to. It points into that ledger.
struct Verdict {
    /// The acceptable configuration that is best on the first objective, or the default if that ties with it.
    const Entry* best = nullptr;
    /// Whether `best` was measured afresh in rotated rounds. Only then is there a speed-up, or a tie.
    bool is_confirmed = false;
    std::size_t rounds = 0;
    /// The default, if it ran in those rounds.
    const Entry* baseline = nullptr;
    std::optional<Interval> speedup;
    std::vector<const Entry*> tied;
    /// With several objectives: the Pareto front and its best compromise.
    std::vector<const Entry*> front;
    const Entry* knee = nullptr;
};

Verdict judge(const Ledger& ledger);

/// The confidence for each comparison, so that 95% holds for the best of `contenders` (Bonferroni).
inline double confidence_among(std::size_t contenders) {
    return 1 - 0.05 / static_cast<double>(std::max<std::size_t>(contenders, 2) - 1);
}

} // namespace paretune::measure
