#pragma once

#include <span>
#include <vector>

namespace paretune::repo {

/// One value for each objective, lower being better.
using Costs = std::vector<double>;

/// Whether `a` is nowhere worse than `b`.
bool covers(const Costs& a, const Costs& b);

/// The indices of the points that no other beats, best first on the first objective. Equal points all stay.
std::vector<std::size_t> pareto_front(std::span<const Costs> points);

/// The index of the best compromise: the point nearest to the ideal, with each objective scaled to the front's range.
std::size_t knee(std::span<const Costs> front);

/// The factor by which `point` would have to improve on its most promising objective to escape the whole front.
/// Below 1 if it would push the front forward.
double lag(const Costs& point, std::span<const Costs> front);

/// How many times better the cost `a` is than `b`. Costs may be negated gains, and may be zero.
double advantage(double a, double b);

} // namespace paretune::repo
