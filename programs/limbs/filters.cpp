#include "programs/limbs/filters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace paretune::limbs {

namespace {

/// A mask of length 22 is 13 wide.
constexpr double mask_aspect = 13.0 / 22;

/// A Gaussian's derivative across the axis, times a Gaussian along it, within an ellipse.
Filter make_filter(double angle, double length) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    const double width = limb_aspect * length;
    Filter filter{.angle = angle,
                  .length = length,
                  .side_x = static_cast<int>(std::lround(-sine * width / 2)),
                  .side_y = static_cast<int>(std::lround(cosine * width / 2)),
                  .reach = std::max(least_reach, static_cast<int>(std::lround(width))),
                  .radius = static_cast<int>(length / 2)};
    double positive = 0;
    for (int y = -filter.radius; y <= filter.radius; ++y) {
        for (int x = -filter.radius; x <= filter.radius; ++x) {
            const double along = (x * cosine + y * sine) / (length / 2);
            const double across = (y * cosine - x * sine) / (mask_aspect * length / 2);
            const bool inside = along * along + across * across < 1;
            const double weight = inside ? across * std::exp(-along * along - 4.5 * across * across) : 0;
            filter.weights.push_back(static_cast<float>(weight));
            positive += std::max(weight, 0.0);
        }
    }
    for (float& weight : filter.weights) {
        weight = static_cast<float>(weight / positive);
    }
    return filter;
}

} // namespace

std::vector<Filter> make_filters(int mask) {
    std::vector<Filter> filters;
    for (int scale = 0; scale < scales; ++scale) {
        for (int orientation = 0; orientation < orientations; ++orientation) {
            filters.push_back(
                make_filter(std::numbers::pi * orientation / orientations, mask * std::exp2(scale / 2.0 - 1)));
        }
    }
    return filters;
}

} // namespace paretune::limbs
