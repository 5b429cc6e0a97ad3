#include "tuner/learn/doubt.hpp"

#include "support/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace paretune::learn {
namespace {

constexpr std::size_t most_values = 512;
constexpr std::size_t candidates = 2000;
constexpr std::size_t members = 24;
constexpr std::size_t most_known = 4000;
/// Where all agree, the emptiest place is still worth a look.
constexpr double least_doubt = 0.05;

/// Features at random points: a measured one each, with the ranged inputs drawn afresh. A tenth are drawn at an end
/// of their range, which is where extrapolating fails.
Problem draw_candidates(const Problem& problem, const Ranges& ranges, Random& random) {
    Problem drawn;
    std::vector<std::size_t> bases;
    std::generate_n(std::back_inserter(bases), candidates, [&] { return random.below(problem.points()); });
    for (const Feature& feature : problem.features) {
        std::vector<double>& values = drawn.features.emplace_back(feature.name, feature.level).values;
        const auto range = feature.level ? ranges.end() : ranges.find(feature.name);
        for (const std::size_t base : bases) {
            if (range == ranges.end()) {
                values.push_back(feature.values[base]);
                continue;
            }
            const std::vector<double>& offered = range->second;
            const bool is_geometric = offered.front() > 0;
            const double share = std::clamp(1.1 * random.uniform() - 0.05, 0.0, 1.0);
            const double target = is_geometric ? offered.front() * std::pow(offered.back() / offered.front(), share)
                                               : std::lerp(offered.front(), offered.back(), share);
            values.push_back(std::ranges::min(offered, {}, [&](double value) { return std::abs(value - target); }));
        }
    }
    return drawn;
}

std::vector<double> dissent_on(const Ground& ground, const Settings& settings, const Problem& drawn, Random& random) {
    const Rows known = thinned(all_rows(ground.problem), most_known);
    std::vector<std::map<std::size_t, std::size_t>> votes(candidates);
    for (std::size_t member = 0; member < members; ++member) {
        Rows sample(known.size());
        std::ranges::generate(sample, [&] { return known[random.below(known.size())]; });
        const std::vector<Rung> ladder = fit_ladder(ground, std::move(sample), settings);
        const Selector& selector = ladder[best_fitting_rung(ground, known, ladder, settings)].selector;
        for (std::size_t candidate = 0; candidate < candidates; ++candidate) {
            ++votes[candidate][selector.prefer(drawn.features, candidate)];
        }
    }
    std::vector<double> dissent;
    for (const auto& tally : votes) {
        const std::size_t majority = std::ranges::max(tally | std::views::values);
        dissent.push_back(1 - static_cast<double>(majority) / members);
    }
    return dissent;
}

/// For each feature, the candidates and then the known points, scaled to lie between 0 and 1.
std::vector<std::vector<double>> coordinates(const Problem& problem, const Problem& drawn, const Rows& known) {
    std::vector<std::vector<double>> all;
    for (std::size_t feature = 0; feature < problem.features.size(); ++feature) {
        std::vector<double> values = drawn.features[feature].values;
        for (const std::uint32_t point : known) {
            values.push_back(problem.features[feature].values[point]);
        }
        if (std::ranges::min(values) > 0) {
            std::ranges::for_each(values, [](double& value) { value = std::log(value); });
        }
        if (const auto [low, high] = std::ranges::minmax(values); low < high) {
            std::ranges::for_each(values, [&](double& value) { value = (value - low) / (high - low); });
            all.push_back(std::move(values));
        }
    }
    return all;
}

} // namespace

std::vector<double> spread_values(double low, double high, double step) {
    std::vector<double> values;
    for (std::size_t at = 0; at <= most_values; ++at) {
        const double share = static_cast<double>(at) / most_values;
        const double value = low > 0 ? low * std::pow(high / low, share) : std::lerp(low, high, share);
        values.push_back(std::clamp(step > 0 ? step * std::round(value / step) : rounded(value, 3), low, high));
    }
    values.erase(std::ranges::unique(values).begin(), values.end());
    return values;
}

std::vector<double> values_between(std::span<const double> measured) {
    std::int64_t step = 0;
    bool is_whole = true;
    for (const double value : measured) {
        is_whole = is_whole && value == std::trunc(value) && std::abs(value) < 0x1p53;
        step = is_whole ? std::gcd(step, static_cast<std::int64_t>(value)) : 0;
    }
    return spread_values(std::ranges::min(measured), std::ranges::max(measured), static_cast<double>(step));
}

std::vector<Doubt> most_doubtful(const Problem& problem, const Settings& settings, const Ranges& ranges,
                                 std::size_t count, const std::function<bool(const Doubt&)>& is_possible) {
    const Ground ground(problem);
    Random random(settings.seed + problem.points());
    const Problem drawn = draw_candidates(problem, ranges, random);
    const std::vector<double> dissent = dissent_on(ground, settings, drawn, random);

    const Rows known = thinned(all_rows(ground.problem), most_known);
    const std::vector<std::vector<double>> places = coordinates(problem, drawn, known);
    std::vector<double> worth(candidates, forbidden);
    const auto keep_away_from = [&](std::size_t place) {
        for (std::size_t candidate = 0; candidate < candidates; ++candidate) {
            double square = 0;
            for (const std::vector<double>& axis : places) {
                square += (axis[candidate] - axis[place]) * (axis[candidate] - axis[place]);
            }
            worth[candidate] = std::min(worth[candidate], (least_doubt + dissent[candidate]) * std::sqrt(square));
        }
    };
    for (std::size_t at = 0; at < known.size(); ++at) {
        keep_away_from(candidates + at);
    }
    std::vector<Doubt> doubts;
    while (doubts.size() < count && std::ranges::max(worth) > 0) {
        const std::size_t best = std::ranges::max_element(worth) - worth.begin();
        worth[best] = 0;
        if (Doubt doubt{drawn.inputs_at(best), dissent[best]}; is_possible(doubt)) {
            doubts.push_back(std::move(doubt));
            keep_away_from(best);
        }
    }
    return doubts;
}

} // namespace paretune::learn
