#pragma once

#include "tuner/space/diagram.hpp"
#include "tuner/space/rule.hpp"

namespace paretune::space {

/// About a second, and at most about 200 MB.
inline constexpr Work full_effort = 300'000'000;

/// The valid points are those of `diagram` that the `filters` admit.
struct Solution {
    Diagram diagram;
    /// The rules that would not fit in the diagram. With any, the count is an estimate.
    Rules filters;
    Count count;
    /// One valid point, if there are filters.
    Point example;
};

/// The diagram of all the rules, if `effort` allows. Adds to `work`.
std::optional<Diagram> solve_exactly(const std::vector<Parameter>& parameters, const Rules& rules, Work effort,
                                     Work& work);

/// Exact if possible. Nothing if sampling finds too few valid points for an estimate. Adds at most about three times
/// `effort` to `work`.
std::optional<Solution> solve(const std::vector<Parameter>& parameters, const Rules& rules, Work effort, Work& work);

/// The size of the Cartesian product. Throws InputError if there are too many parameters or values.
Count count_all(const std::vector<Parameter>& parameters);

} // namespace paretune::space
