#pragma once

#include "programs/limbs/filters.hpp"

namespace paretune::limbs {

constexpr int most_rows_per_item = 4;

/// How one axis of the picture is covered by overlapping patches.
struct Axis {
    /// A patch's pixels: 16 times a product of twos, threes and fives, as the Fourier transform needs.
    int length = 0;
    /// The pixels of a patch that get a score, and so the way to the next patch.
    int step = 0;
    /// The pixels of a patch that need a response.
    int responses = 0;
};

/// Patches bound the memory that a large picture needs, and keep the work in a CPU's cache. A response at (x, y) is
/// for the patch's pixel (x, y) + radius, and a score at (x, y) is for the response at (x, y) + side.
struct Patches {
    /// The cheapest patches of at most `most` pixels a side, or larger ones if the filters need them. Along x, steps
    /// and responses are whole vectors.
    Patches(int width, int height, const std::vector<Filter>& filters, int most, int lanes);

    /// The largest of any filter.
    int radius = 0;
    int side = 0;
    Axis x;
    Axis y;
    /// The floats in a row and in a channel, with spare ones for work-items that overhang.
    int pitch = 0;
    int plane = 0;
};

} // namespace paretune::limbs
