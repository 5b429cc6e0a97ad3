#include "tuner/space/solver.hpp"

#include "tuner/space/builder.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::space {
namespace {

constexpr std::size_t max_parameters = 5000;
constexpr int relaxations = 10;
/// The standard error of an estimate is at most 1% with the first number of hits, and 25% with the second.
constexpr int ample_hits = 10'000;
constexpr int fewest_hits = 16;

/// Moves rules from the diagram to the filters until it fits.
Solution relax(const std::vector<Parameter>& parameters, Rules rules, Work effort, Work& work) {
    Rules filters;
    for (int round = 0;; ++round) {
        Attempt attempt = build_diagram(parameters, rules, clustered_order(parameters.size(), rules),
                                        rules.empty() ? INT64_MAX : effort / relaxations);
        work += attempt.work;
        if (attempt.diagram) {
            return {std::move(*attempt.diagram), std::move(filters)};
        }
        Rules dropped = std::move(attempt.culprits);
        dropped.resize((dropped.size() + 1) / 2);
        if (dropped.empty() || round + 1 == relaxations) {
            dropped = rules;
        }
        filters.insert(filters.end(), dropped.begin(), dropped.end());
        std::ranges::sort(dropped);
        std::erase_if(rules, [&](Rule* rule) { return std::ranges::binary_search(dropped, rule); });
    }
}

} // namespace

std::optional<Diagram> solve_exactly(const std::vector<Parameter>& parameters, const Rules& rules, Work effort,
                                     Work& work) {
    // The declared order comes first because it lists the points as a reader expects them.
    Attempt attempt = build_diagram(parameters, rules, declared_order(parameters.size()), effort / 3);
    work += attempt.work;
    if (!attempt.diagram) {
        attempt = build_diagram(parameters, rules, clustered_order(parameters.size(), rules), effort);
        work += attempt.work;
    }
    return std::move(attempt.diagram);
}

std::optional<Solution> solve(const std::vector<Parameter>& parameters, const Rules& rules, Work effort, Work& work) {
    std::optional<Diagram> exact = solve_exactly(parameters, rules, effort, work);
    Solution solution = exact ? Solution{std::move(*exact)} : relax(parameters, rules, effort, work);
    if (solution.filters.empty() || solution.diagram.size() == 0) {
        solution.filters.clear();
        solution.count = solution.diagram.count();
        return solution;
    }
    Random random(0);
    Point point;
    long double draws = 0;
    int hits = 0;
    for (const Work limit = work + effort / 2; hits < ample_hits && work < limit; ++draws) {
        solution.diagram.sample(random, point);
        work += 4 * std::ssize(point) + 1;
        if (all_admit(solution.filters, point, work) && (hits++ == 0 || point < solution.example)) {
            solution.example = point;
        }
    }
    if (hits < fewest_hits) {
        return std::nullopt;
    }
    solution.count = {std::ceil(solution.diagram.size() * (hits / draws)), false};
    return solution;
}

Count count_all(const std::vector<Parameter>& parameters) {
    if (parameters.size() > max_parameters) {
        throw InputError("there are {} parameters, and the limit is {}", parameters.size(), max_parameters);
    }
    Count count = build_diagram(parameters, {}, declared_order(parameters.size()), INT64_MAX).diagram->count();
    if (std::isinf(count.value)) {
        throw InputError("the parameters have more than 1e4932 combinations; give them fewer values");
    }
    return count;
}

} // namespace paretune::space
