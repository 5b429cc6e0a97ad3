#pragma once

#include "programs/limbs/picture.hpp"
#include "support/scalar.hpp"

namespace paretune::limbs {

struct Planting {
    int width = 640;
    int height = 480;
    /// Fewer are planted if they do not fit side by side.
    int limbs = 40;
    /// Each channel's standard deviation, in levels.
    double noise = 10;
    std::uint64_t seed = 1;
};

/// From a JSON file. Throws InputError.
Planting read_planting(const std::filesystem::path& file);

/// Limbs of any angle and colour, and of any width in the range of this mask's filters, on a cluttered ground.
Picture plant(const Planting& planting, int mask);

/// `recall`, the share of planted limbs that a candidate matches, and `precision`, the share of candidates that match.
Metrics quality(std::span<const Limb> planted, std::span<const Limb> candidates);

} // namespace paretune::limbs
