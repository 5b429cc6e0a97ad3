#include "tuner/recorded/regret.hpp"

#include "tuner/search/frontier.hpp"

#include <algorithm>

namespace paretune::recorded {

Regret::Regret(const search::Problem& problem, const search::Trials& everything) : problem_(problem) {
    for (std::size_t objective = 0; objective < problem.maximize.size(); ++objective) {
        std::vector<double> values;
        for (const search::Trial* trial : everything) {
            if (trial->usable) {
                values.push_back(trial->outcome->values[objective]);
            }
        }
        ranges_.push_back({std::ranges::min(values), std::ranges::max(values)});
    }
    for (const search::Trial* trial : search::front_of(problem, everything)) {
        front_.push_back(ratings(*trial));
    }
    whole_ = missing({});
}

std::vector<float> Regret::ratings(const search::Trial& trial) const {
    // The worst value keeps a sliver, or a front of just two opposite extremes would have no volume.
    constexpr double sliver = 1e-6;
    std::vector<float> result;
    for (const auto [least, most] : ranges_) {
        const bool maximize = problem_.maximize[result.size()];
        const double value = trial.outcome->values[result.size()];
        double rating = 1;
        if (least > 0) {
            rating = maximize ? value / most : least / value;
        } else if (most > least) {
            rating = (maximize ? value - least : most - value) / (most - least);
        }
        result.push_back(static_cast<float>(std::max(rating, sliver)));
    }
    return result;
}

// What is missing is summed, rather than what was found, so that finding the whole front gives exactly 0.
double Regret::missing(const search::Trials& tried) const {
    search::Frontier frontier(ranges_.size());
    for (const search::Trial* trial : search::front_of(problem_, tried)) {
        frontier.add(ratings(*trial));
    }
    double sum = 0;
    for (const std::vector<float>& point : front_) {
        sum += frontier.gain(point);
        frontier.add(point);
    }
    return sum;
}

double Regret::after(const search::Trials& tried) const {
    return missing(tried) / whole_;
}

} // namespace paretune::recorded
