#include "repo/front.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace paretune::repo {

bool covers(const Costs& a, const Costs& b) {
    return std::ranges::equal(a, b, std::less_equal());
}

std::vector<std::size_t> pareto_front(std::span<const Costs> points) {
    std::vector<std::size_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) -> const Costs& { return points[index]; });
    std::vector<std::size_t> front;
    for (const std::size_t index : order) {
        const auto beats = [&](std::size_t kept) {
            return covers(points[kept], points[index]) && points[kept] != points[index];
        };
        if (std::none_of(front.rbegin(), front.rend(), beats)) {
            front.push_back(index);
        }
    }
    return front;
}

std::size_t knee(std::span<const Costs> front) {
    std::vector<double> distances(front.size());
    for (std::size_t axis = 0; axis < front.front().size(); ++axis) {
        const auto [low, high] =
            std::ranges::minmax_element(front, {}, [&](const Costs& point) { return point[axis]; });
        const double range = (*high)[axis] - (*low)[axis];
        for (std::size_t index = 0; index < front.size() && range > 0; ++index) {
            distances[index] += std::pow((front[index][axis] - (*low)[axis]) / range, 2);
        }
    }
    return std::ranges::min_element(distances) - distances.begin();
}

double advantage(double a, double b) {
    if (a == b) {
        return 1;
    }
    if (a * b > 0) {
        return a > 0 ? b / a : a / b;
    }
    // No ratio spans zero, so call the gap plain.
    constexpr double plain = 1000;
    return a < b ? plain : 1 / plain;
}

double lag(const Costs& point, std::span<const Costs> front) {
    double worst = 0;
    for (const Costs& rival : front) {
        // An objective on which the two are equal, such as an error of zero, offers no escape.
        double nearest = std::numeric_limits<double>::infinity();
        for (std::size_t axis = 0; axis < point.size(); ++axis) {
            if (rival[axis] != point[axis]) {
                nearest = std::min(nearest, advantage(rival[axis], point[axis]));
            }
        }
        worst = std::max(worst, rival == point ? 1 : nearest);
    }
    return worst;
}

} // namespace paretune::repo
