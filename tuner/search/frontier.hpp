#pragma once

#include "tuner/search/lanes.hpp"

namespace paretune::search {

/// The positive scores that no known point dominates, cut into boxes. What a new point adds to the hypervolume
/// is the part of those boxes below it. With one objective there is one box, and the gain is the improvement.
class Frontier {
public:
    explicit Frontier(std::size_t objectives);

    /// Takes away what a point with these scores dominates.
    void add(std::span<const float> point);
    std::size_t boxes() const { return boxes_.size(); }

    /// Further scores or beliefs than the objectives' are ignored.
    float gain(std::span<const float> scores) const;
    Lanes expected_gain(std::span<const Belief> beliefs) const;

private:
    /// Indices into an objective's `levels_`.
    struct Side {
        std::size_t low;
        std::size_t high;
    };
    using Box = std::vector<Side>;

    /// For each objective: infinity, zero, then the points' scores.
    std::vector<std::vector<float>> levels_;
    std::vector<Box> boxes_;
};

} // namespace paretune::search
