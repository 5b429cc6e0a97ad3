#include "tuner/campaign/loop.hpp"

#include "support/stopwatch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace paretune::campaign {
namespace {

/// One worker's share of the strategy's `batch`, if it would like `wanted`. Choosing with more in flight is worse than
/// choosing with few, but better than leaving builders idle, and an eighth of what a worker wants keeps those at work.
/// So what is in flight may grow for that, though only as the root of the number of workers.
std::size_t share_of(std::size_t batch, std::size_t workers, std::size_t wanted) {
    const auto part = [](std::size_t whole, double parts) {
        return static_cast<std::size_t>(std::ceil(static_cast<double>(whole) / parts));
    };
    const auto count = static_cast<double>(workers);
    return std::min(wanted, std::clamp(part(wanted, 8), part(batch, count), part(batch, std::sqrt(count))));
}

} // namespace

Ending run_loop(search::Strategy& strategy, measure::Evaluator& evaluator, const Budget& budget, std::size_t spent,
                const std::function<void(const search::Observation&)>& on_outcome) {
    const Stopwatch clock;
    const auto seconds_left = [&] {
        return budget.seconds.value_or(std::numeric_limits<double>::max()) - clock.seconds();
    };
    const std::size_t allowed = budget.configurations.value_or(std::numeric_limits<std::size_t>::max());
    std::size_t asked = spent;
    const measure::Evaluator::Listener listener = [&](const search::Observation& observation) {
        strategy.tell(observation);
        ++spent;
        on_outcome(observation);
        return seconds_left() > 0;
    };
    const auto end_with = [&](Ending ending) {
        evaluator.finish(listener);
        return spent < asked ? Ending::time_spent : ending;
    };
    while (asked < allowed) {
        const std::size_t workers = evaluator.await_room(listener);
        if (seconds_left() <= 0) {
            return end_with(Ending::time_spent);
        }
        if (!budget.configurations && !budget.seconds && strategy.has_converged()) {
            return end_with(Ending::converged);
        }
        const std::size_t wanted = share_of(strategy.useful_batch(), workers, evaluator.useful_batch(seconds_left()));
        std::vector<space::Point> batch;
        while (batch.size() < std::clamp<std::size_t>(wanted, 1, allowed - asked)) {
            std::optional<space::Point> point = strategy.ask();
            if (!point) {
                break;
            }
            batch.push_back(std::move(*point));
        }
        if (batch.empty()) {
            return end_with(Ending::space_exhausted);
        }
        asked += batch.size();
        evaluator.evaluate(batch, listener);
    }
    return end_with(Ending::budget_spent);
}

} // namespace paretune::campaign
