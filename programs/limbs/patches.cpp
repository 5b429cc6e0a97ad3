#include "programs/limbs/patches.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::limbs {

namespace {

int divide_up(int count, int step) {
    return (count + step - 1) / step;
}

bool suits_transform(int length) {
    for (const int factor : {2, 3, 5}) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

Axis cover(int size, int radius, int side, int most, int lanes) {
    const int overlap = 2 * (radius + side);
    Axis best;
    double least_cost = HUGE_VAL;
    for (int length = 16; length <= std::max(most, 2 * overlap) || best.length == 0; length += 16) {
        const int widest = (length - overlap) / lanes * lanes;
        if (widest <= 0 || !suits_transform(length)) {
            continue;
        }
        const int count = divide_up(size, widest);
        if (const double cost = std::sqrt(std::log(length)) * count * length; cost < least_cost) {
            least_cost = cost;
            const int step = divide_up(size, count * lanes) * lanes;
            best = {length, step, divide_up(step + 2 * side, lanes) * lanes};
        }
    }
    return best;
}

} // namespace

Patches::Patches(int width, int height, const std::vector<Filter>& filters, int most, int lanes) {
    for (const Filter& filter : filters) {
        radius = std::max(radius, filter.radius);
        side = std::max({side, std::abs(filter.side_x), std::abs(filter.side_y)});
    }
    x = cover(width, radius, side, most, lanes);
    y = cover(height, radius, side, most, 1);
    // An odd number of cache lines, so that a column does not crowd into a few of the cache's sets.
    pitch = ((x.length / 16 + 1) | 1) * 16;
    plane = pitch * (y.length + most_rows_per_item);
}

} // namespace paretune::limbs
