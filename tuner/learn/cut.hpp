#pragma once

#include "tuner/learn/training.hpp"

namespace paretune::learn {

/// A question that parts some points.
struct Cut {
    std::vector<Factor> factors;
    /// The largest product on the low side, and the smallest on the high side.
    double below = 0;
    double above = 0;
    /// Summed over both sides.
    double impurity = 0;
};

/// Finds the question that leaves some points least impure. A set's impurity is 1 / sum(1 / R), where R is each
/// choice's summed regret. For two choices and equal stakes, that is Gini's.
class Cutter {
public:
    Cutter(const Training& training, bool products) : training_(training), products_(products) {}

    /// `totals` are the summed regrets of `rows`. Nothing if no feature tells them apart.
    std::optional<Cut> best_cut(std::span<const std::uint32_t> rows, std::span<const double> totals);

private:
    /// The best boundary between bins.
    struct Rough {
        double impurity = forbidden;
        /// The two occupied bins that it lies between.
        std::size_t low = 0;
        std::size_t high = 0;
    };

    Rough scan(std::span<const std::uint32_t> rows, std::span<const double> totals, std::size_t bins, auto bin_of);
    std::optional<Cut> sharpen(std::vector<Factor> factors, std::span<const std::uint32_t> rows,
                               std::span<const double> totals, const Rough& rough, auto bin_of) const;
    /// Puts `values` in bins of equal width.
    Rough scan_values(std::span<const std::uint32_t> rows, std::span<const double> totals,
                      std::span<const float> values);
    /// The power of each axis.
    std::vector<int> search_powers(std::span<const std::uint32_t> rows);
    std::optional<Cut> product_cut(std::span<const std::uint32_t> rows, std::span<const double> totals);

    const Training& training_;
    bool products_;
    std::vector<double> sums_;
    std::vector<std::uint8_t> value_bins_;
};

/// The summed regret of each of the training's choices.
std::vector<double> total_regrets(const Training& training, std::span<const std::uint32_t> rows);

} // namespace paretune::learn
