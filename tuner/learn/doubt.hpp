#pragma once

#include "tuner/learn/lesson.hpp"

#include <functional>

namespace paretune::learn {

/// The values that each input may be set to, in rising order.
using Ranges = std::map<std::string, std::vector<double>>;

/// Multiples of `step` from `low` to `high`: all of them, or a few hundred that are evenly spread on a logarithmic
/// scale. A step of 0 allows any number.
std::vector<double> spread_values(double low, double high, double step);

/// Values between the measured ones. Whole numbers keep the divisor that they all share.
std::vector<double> values_between(std::span<const double> measured);

/// A point that nobody has measured.
struct Doubt {
    /// They differ from a measured point's only in the ranged ones.
    Bindings inputs;
    /// The share of a committee of selectors that disagrees with its majority.
    double dissent = 0;
};

/// Up to `count` points that are best measured next: those where selectors fitted to resampled points disagree, far
/// from what is known and from each other. `is_possible` may turn some down.
std::vector<Doubt> most_doubtful(const Problem& problem, const Settings& settings, const Ranges& ranges,
                                 std::size_t count, const std::function<bool(const Doubt&)>& is_possible);

} // namespace paretune::learn
