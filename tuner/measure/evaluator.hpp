#pragma once

#include "tuner/search/strategy.hpp"

#include <functional>
#include <span>

namespace paretune::measure {

/// Turns configurations into outcomes, by measuring them or by looking them up.
class Evaluator {
public:
    /// Takes each outcome as it arrives, and says whether to go on.
    using Listener = std::function<bool(const search::Observation&)>;

    virtual ~Evaluator() = default;

    /// How many configurations it would like at once, given that they should take at most `seconds`.
    virtual std::size_t useful_batch(double seconds) const = 0;

    virtual void evaluate(std::span<const space::Point> points, const Listener& listener) = 0;
};

} // namespace paretune::measure
