#pragma once

#include "tuner/search/strategy.hpp"

#include <functional>
#include <span>

namespace paretune::measure {

/// Turns configurations into outcomes, by measuring them or by looking them up. One with several workers goes on
/// working between calls, and tells outcomes in any order.
class Evaluator {
public:
    /// Takes each outcome as it arrives, and says whether to go on.
    using Listener = std::function<bool(const search::Observation&)>;

    virtual ~Evaluator() = default;

    /// Waits until a worker is free. Returns how many workers there are.
    virtual std::size_t await_room(const Listener& /*listener*/) { return 1; }

    /// How many configurations that worker would like at once, given that they should take at most `seconds`.
    virtual std::size_t useful_batch(double seconds) const = 0;

    /// Gives them to that worker.
    virtual void evaluate(std::span<const space::Point> points, const Listener& listener) = 0;

    /// Waits until nothing is in flight.
    virtual void finish(const Listener& /*listener*/) {}
};

} // namespace paretune::measure
