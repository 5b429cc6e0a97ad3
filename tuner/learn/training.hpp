#pragma once

#include "tuner/learn/selector.hpp"

// What all the models are fitted on. A choice's regret at a point is the logarithm of its cost over the best one's.

namespace paretune::learn {

/// Indices of points.
using Rows = std::vector<std::uint32_t>;

Rows all_rows(const Problem& problem);

/// A stored number must lower the mean regret by this much, which is 0.05% of the time.
inline constexpr double price_of_number = 0.0005;

/// A problem in the form that fitting is quickest on.
struct Ground {
    /// `problem` must outlive it.
    explicit Ground(const Problem& given);

    /// A feature that varies.
    struct Axis {
        std::size_t feature = 0;
        bool is_positive = false;
        /// log2 of the values if all are positive, and otherwise the values.
        std::vector<float> scaled;
        /// Each value's place among the distinct ones. Where there are over 256, neighbours share a place.
        std::vector<std::uint8_t> bins;
        std::size_t bin_count = 0;
    };

    const Problem& problem;
    std::vector<Axis> axes;
    /// Laid out like the costs. Infinite where a choice is forbidden.
    std::vector<float> regrets;

    /// The oracle's cost at each point.
    std::vector<double> least_costs;

    /// `choice` may be `no_choice`.
    double regret(std::size_t point, std::size_t choice) const;
};

/// What a point's regret counts for. Half of all the weight is shared equally, for the sake of the mean slowdown, and
/// half by cost, for the sake of the total time.
class Stakes {
public:
    Stakes(const Ground& ground, const Rows& rows);

    float operator()(std::size_t point) const { return static_cast<float>(0.5 + scale_ * costs_[point]); }

private:
    const double* costs_;
    double scale_ = 0;
};

/// Some of the points, and the few choices that cover them.
struct Training {
    const Ground& ground;
    Rows rows;
    /// The most useful first.
    std::vector<std::size_t> choices;
    Stakes stakes;
    std::vector<std::size_t> fallbacks;
    /// By point of the whole problem, then by place in `choices`, against the best of those and times the stake. A
    /// forbidden choice has the regret of the fallback that takes its place.
    std::vector<float> regrets;

    const float* regrets_at(std::size_t point) const { return &regrets[point * choices.size()]; }
};

/// Adds choices one by one, each time the one that saves the most, for as long as that pays.
std::vector<std::size_t> shortlist(const Ground& ground, const Rows& rows);

Training make_training(const Ground& ground, Rows rows, std::vector<std::size_t> choices);

/// At most `most` of `rows`, evenly spaced.
Rows thinned(std::span<const std::uint32_t> rows, std::size_t most);

} // namespace paretune::learn
