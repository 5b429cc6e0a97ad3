#pragma once

#include <vector>

namespace paretune::limbs {

constexpr int orientations = 12;
constexpr int scales = 5;
constexpr int filter_count = orientations * scales;
constexpr int smallest_mask = 8;
constexpr int largest_mask = 128;
/// A limb's width as a share of its filter's length.
constexpr double limb_aspect = 0.45;
/// No two candidates are this close, along both axes.
constexpr int least_reach = 2;

/// An oriented edge filter, and the limb that a pair of its responses stands for.
struct Filter {
    /// Of the limb's axis, in radians from the x axis towards the y axis, which points down.
    double angle = 0;
    double length = 0;
    /// The way in whole pixels from the limb's middle to one of its edges.
    int side_x = 0;
    int side_y = 0;
    /// A candidate has the highest score within this many pixels.
    int reach = 0;
    /// Weights lie within this many pixels of the centre.
    int radius = 0;
    /// The square of 2 * radius + 1 pixels a side. A step of one level across the axis gives a response of 1.
    std::vector<float> weights;

    float weight(int x, int y) const { return weights[(y + radius) * (2 * radius + 1) + x + radius]; }
};

/// All orientations of each scale in turn, smallest first. `mask` is the length of the middle scale.
std::vector<Filter> make_filters(int mask);

} // namespace paretune::limbs
