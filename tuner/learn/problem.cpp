#include "tuner/learn/problem.hpp"

#include "support/error.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::learn {

Scalar as_scalar(double value) {
    return value == std::trunc(value) && std::abs(value) < 0x1p63 ? Scalar(static_cast<std::int64_t>(value)) : value;
}

Bindings Problem::inputs_at(std::size_t point) const {
    Bindings inputs;
    for (const Feature& feature : features) {
        if (!feature.level || feature.values[point] != 0) {
            inputs[feature.name] = feature.level ? *feature.level : as_scalar(feature.values[point]);
        }
    }
    return inputs;
}

std::size_t Problem::best_at(std::size_t point) const {
    const std::span<const double> here = costs_at(point);
    std::size_t best = 0;
    for (std::size_t choice = 1; choice < here.size(); ++choice) {
        best = std::isnan(here[best]) || here[choice] < here[best] ? choice : best;
    }
    return best;
}

double Problem::assumed_cost(std::size_t point) const {
    std::vector<double> known;
    std::ranges::copy_if(costs_at(point), std::back_inserter(known), [](double cost) { return std::isfinite(cost); });
    const auto middle = known.begin() + std::ssize(known) / 2;
    std::ranges::nth_element(known, middle);
    return std::max(*middle, 2 * std::ranges::min(known));
}

Problem align(const Problem& problem, const Problem& like, std::span<const std::size_t> needed) {
    Problem aligned{.choices = like.choices, .safe = like.safe};
    for (const Feature& wanted : like.features) {
        const auto is_it = [&](const Feature& one) { return one.name == wanted.name && one.level == wanted.level; };
        const auto found = std::ranges::find_if(problem.features, is_it);
        const bool is_other_level =
            wanted.level && std::ranges::count(problem.features, wanted.name, &Feature::name) > 0;
        if (found == problem.features.end() && !is_other_level &&
            std::ranges::count(needed, aligned.features.size()) > 0) {
            throw InputError("it lacks \"{}\", which the selector reads; add that column", wanted.name);
        }
        aligned.features.push_back(found != problem.features.end()
                                       ? *found
                                       : Feature{wanted.name, wanted.level, std::vector<double>(problem.points())});
    }
    std::map<Bindings, std::size_t> places;
    for (const Choice& choice : like.choices) {
        places.emplace(choice.config, places.size());
    }
    std::vector<std::size_t> place_of;
    for (const Choice& choice : problem.choices) {
        const auto [place, is_new] = places.emplace(choice.config, places.size());
        place_of.push_back(place->second);
        if (is_new) {
            aligned.choices.push_back(choice);
        }
    }
    aligned.costs.assign(problem.points() * places.size(), unmeasured);
    for (std::size_t point = 0; point < problem.points(); ++point) {
        for (std::size_t choice = 0; choice < place_of.size(); ++choice) {
            aligned.costs[point * places.size() + place_of[choice]] = problem.costs_at(point)[choice];
        }
    }
    return aligned;
}

Score score(const Problem& problem, std::span<const std::size_t> picks) {
    Score result{.picks = picks.size()};
    double total = 0;
    double oracle = 0;
    double log_ratios = 0;
    for (std::size_t at = 0; at < picks.size(); ++at) {
        const std::size_t point = at % problem.points();
        const std::span<const double> costs = problem.costs_at(point);
        const double best = costs[problem.best_at(point)];
        const bool is_known = picks[at] != no_choice && std::isfinite(costs[picks[at]]);
        const double cost = is_known ? costs[picks[at]] : problem.assumed_cost(point);
        total += cost;
        oracle += best;
        if (cost > best) {
            ++result.errors;
            result.assumed += is_known ? 0 : 1;
            log_ratios += std::log(cost / best);
            result.worst_slowdown = std::max(result.worst_slowdown, cost / best - 1);
        }
    }
    result.time_lost = total / oracle - 1;
    result.mean_slowdown = std::expm1(log_ratios / static_cast<double>(picks.size()));
    return result;
}

} // namespace paretune::learn
