#pragma once

#include "programs/bodyparts/forest.hpp"

// Training's random choices. Each depends only on the recipe and on where it is used, so that any process that counts
// any of the images makes the same ones.

namespace paretune::bodyparts {

/// A feature's thresholds part its values into this many bins.
constexpr int bins = 8;

struct Candidate {
    Offset first;
    /// Zero in the latter half of a tree's candidates.
    Offset second;
    /// Rising.
    std::array<std::int32_t, bins - 1> thresholds;
};

std::vector<Candidate> draw_candidates(const Recipe& recipe, int tree, int level);

struct Sample {
    int x;
    int y;
    int part;
    int tree;
};

/// For all trees. A quarter are background, and the parts in view share the rest equally, whatever their sizes.
std::vector<Sample> draw_samples(const Recipe& recipe, int image, const Frame& frame);

} // namespace paretune::bodyparts
