#pragma once

#include "datasets/image.hpp"

#include <utility>

namespace paretune::datasets {

/// A grey picture with a photograph's statistics: shaded objects with sharp edges, texture at several scales, and
/// grain.
struct Scene {
    std::size_t width = 0;
    std::size_t height = 0;
    std::uint64_t seed = 0;
    unsigned objects = 0;
    /// The exposure: pairs of pixels in a million and the grey level that they stay under, from 0 to 1000000.
    std::vector<std::pair<std::int64_t, std::int64_t>> tones;
    /// The sensor's noise, in grey levels either way.
    int grain = 0;
};

/// Part of a scene's hash, so that no picture need be drawn to look up its results. Raise it with any change to `draw`.
constexpr int scene_version = 1;

/// Uses integers only, so that every machine draws the same picture.
Image draw(const Scene& scene);

} // namespace paretune::datasets
