#include "tuner/campaign/loop.hpp"

#include "support/stopwatch.hpp"

#include <algorithm>
#include <limits>

namespace paretune::campaign {

Ending run_loop(search::Strategy& strategy, measure::Evaluator& evaluator, const Budget& budget, std::size_t spent,
                const std::function<void(const search::Observation&)>& on_outcome) {
    const Stopwatch clock;
    const auto seconds_left = [&] {
        return budget.seconds.value_or(std::numeric_limits<double>::max()) - clock.seconds();
    };
    const std::size_t allowed = budget.configurations.value_or(std::numeric_limits<std::size_t>::max());
    while (spent < allowed) {
        if (seconds_left() <= 0) {
            return Ending::time_spent;
        }
        if (!budget.configurations && !budget.seconds && strategy.has_converged()) {
            return Ending::converged;
        }
        const std::size_t wanted = std::min(strategy.useful_batch(), evaluator.useful_batch(seconds_left()));
        std::vector<space::Point> batch;
        while (batch.size() < std::clamp<std::size_t>(wanted, 1, allowed - spent)) {
            std::optional<space::Point> point = strategy.ask();
            if (!point) {
                break;
            }
            batch.push_back(std::move(*point));
        }
        if (batch.empty()) {
            return Ending::space_exhausted;
        }
        evaluator.evaluate(batch, [&](const search::Observation& observation) {
            strategy.tell(observation);
            ++spent;
            on_outcome(observation);
            return seconds_left() > 0;
        });
    }
    return Ending::budget_spent;
}

} // namespace paretune::campaign
