#include "tuner/learn/training.hpp"

#include "support/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace paretune::learn {
namespace {

constexpr std::size_t most_bins = 256;
constexpr std::size_t most_choices = 12;

/// The regret of having nothing to run.
constexpr float stranded = 7;

std::optional<Ground::Axis> make_axis(const std::vector<double>& values, std::size_t feature) {
    std::vector<std::pair<double, std::uint32_t>> sorted;
    sorted.reserve(values.size());
    for (const double value : values) {
        sorted.emplace_back(value, sorted.size());
    }
    std::ranges::sort(sorted, {}, [](const auto& entry) { return entry.first; });
    std::size_t distinct = 1;
    for (std::size_t at = 1; at < sorted.size(); ++at) {
        distinct += sorted[at].first != sorted[at - 1].first ? 1 : 0;
    }
    if (distinct == 1) {
        return std::nullopt;
    }
    Ground::Axis axis{feature, sorted.front().first > 0, std::vector<float>(values.size()),
                      std::vector<std::uint8_t>(values.size()), std::min(distinct, most_bins)};
    for (std::size_t at = 0, rank = 0; at < sorted.size(); ++at) {
        const auto [value, point] = sorted[at];
        rank += at > 0 && value != sorted[at - 1].first ? 1 : 0;
        axis.bins[point] = static_cast<std::uint8_t>(rank * axis.bin_count / distinct);
        axis.scaled[point] = static_cast<float>(axis.is_positive ? std::log2(value) : std::clamp(value, -1e30, 1e30));
    }
    return axis;
}

/// The best on average where they are allowed come first, and the safe choice last.
std::vector<std::size_t> order_fallbacks(const Ground& ground, const Rows& rows, std::span<const std::size_t> choices) {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const std::size_t choice : choices) {
        double sum = 0;
        double count = 1e-9;
        for (const std::uint32_t point : rows) {
            if (const float regret = ground.regrets[point * ground.problem.choices.size() + choice];
                regret < stranded) {
                sum += regret;
                ++count;
            }
        }
        ranked.emplace_back(sum / count, choice);
    }
    std::ranges::sort(ranked);
    std::vector<std::size_t> order;
    std::ranges::transform(ranked, std::back_inserter(order), [](const auto& entry) { return entry.second; });
    if (ground.problem.safe != no_choice && std::ranges::count(order, ground.problem.safe) == 0) {
        order.push_back(ground.problem.safe);
    }
    return order;
}

} // namespace

Ground::Ground(const Problem& given) : problem(given) {
    for (std::size_t feature = 0; feature < problem.features.size(); ++feature) {
        const Feature& one = problem.features[feature];
        if (std::optional<Axis> axis = one.is_ignored ? std::nullopt : make_axis(one.values, feature)) {
            axes.push_back(std::move(*axis));
        }
    }
    regrets.reserve(problem.costs.size());
    for (std::size_t point = 0; point < problem.points(); ++point) {
        const std::span<const double> costs = problem.costs_at(point);
        const double best = costs[problem.best_at(point)];
        least_costs.push_back(best);
        const bool has_gaps = std::ranges::any_of(costs, [](double cost) { return std::isnan(cost); });
        const double assumed = has_gaps ? std::log(problem.assumed_cost(point) / best) : 0;
        for (const double cost : costs) {
            regrets.push_back(static_cast<float>(std::isnan(cost) ? assumed : std::log(cost / best)));
        }
    }
}

double Ground::regret(std::size_t point, std::size_t choice) const {
    return choice == no_choice ? stranded : std::min(regrets[point * problem.choices.size() + choice], stranded);
}

Rows all_rows(const Problem& problem) {
    Rows rows(problem.points());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

Stakes::Stakes(const Ground& ground, const Rows& rows) : costs_(ground.least_costs.data()) {
    double total = 0;
    for (const std::uint32_t point : rows) {
        total += costs_[point];
    }
    scale_ = 0.5 * static_cast<double>(rows.size()) / total;
}

std::vector<std::size_t> shortlist(const Ground& ground, const Rows& rows) {
    const std::size_t count = ground.problem.choices.size();
    const double worthwhile = 3 * price_of_number * static_cast<double>(rows.size());
    std::vector<std::size_t> rest(count);
    std::iota(rest.begin(), rest.end(), 0);
    const Stakes stakes(ground, rows);
    std::vector<float> so_far(rows.size(), stranded);
    std::vector<std::size_t> chosen;
    while (!rest.empty() && chosen.size() < most_choices) {
        std::vector<double> gains(count);
        for (std::size_t at = 0; at < rows.size(); ++at) {
            const float* regrets = &ground.regrets[rows[at] * count];
            const float stake = stakes(rows[at]);
            for (const std::size_t choice : rest) {
                gains[choice] += stake * std::max(so_far[at] - regrets[choice], 0.0F);
            }
        }
        const std::size_t best = std::ranges::max(rest, {}, [&](std::size_t choice) { return gains[choice]; });
        if (!chosen.empty() && gains[best] < worthwhile) {
            break;
        }
        chosen.push_back(best);
        for (std::size_t at = 0; at < rows.size(); ++at) {
            so_far[at] = std::min(so_far[at], ground.regrets[rows[at] * count + best]);
        }
        // A gain can only shrink as the list grows.
        std::erase_if(rest, [&](std::size_t choice) { return choice == best || gains[choice] < worthwhile; });
    }
    return chosen;
}

Training make_training(const Ground& ground, Rows rows, std::vector<std::size_t> choices) {
    const Stakes stakes(ground, rows);
    Training training{ground, std::move(rows), std::move(choices), stakes};
    training.fallbacks = order_fallbacks(ground, training.rows, training.choices);
    const std::size_t width = training.choices.size();
    training.regrets.resize(ground.problem.points() * width);
    for (const std::uint32_t point : training.rows) {
        const float* given = &ground.regrets[point * ground.problem.choices.size()];
        const auto fallback =
            std::ranges::find_if(training.fallbacks, [&](std::size_t choice) { return std::isfinite(given[choice]); });
        const float instead = fallback == training.fallbacks.end() ? stranded : given[*fallback];
        const std::span regrets(&training.regrets[point * width], width);
        std::ranges::transform(training.choices, regrets.begin(), [&](std::size_t choice) {
            return std::isfinite(given[choice]) ? given[choice] : instead;
        });
        const float least = std::ranges::min(regrets);
        std::ranges::for_each(regrets, [&](float& regret) { regret = (regret - least) * stakes(point); });
    }
    return training;
}

Rows thinned(std::span<const std::uint32_t> rows, std::size_t most) {
    if (rows.size() <= most) {
        return {rows.begin(), rows.end()};
    }
    // One from each stretch, at a place that wanders, since a fixed stride may keep step with a grid of sizes.
    Random random(rows.size());
    Rows kept;
    for (std::size_t stretch = 0; stretch < most; ++stretch) {
        const std::size_t start = stretch * rows.size() / most;
        kept.push_back(rows[start + random.below((stretch + 1) * rows.size() / most - start)]);
    }
    return kept;
}

} // namespace paretune::learn
