#pragma once

#include "tuner/space/diagram.hpp"
#include "tuner/space/rule.hpp"

namespace paretune::space {

struct Attempt {
    /// Nothing if the work ran out.
    std::optional<Diagram> diagram;
    /// If it did: the rules that straddle the layer with the most states, those that span the most layers first.
    Rules culprits;
    Work work = 0;
};

enum class Goal { all_points, first_point };

/// The points that all the rules admit, with the parameters chosen in `order`.
Attempt build_diagram(const std::vector<Parameter>& parameters, const Rules& rules, std::vector<std::size_t> order,
                      Work limit, Goal goal = Goal::all_points);

/// An order that finishes each rule soon after starting it, so that few rules straddle any layer.
std::vector<std::size_t> clustered_order(std::size_t parameters, const Rules& rules);

} // namespace paretune::space
