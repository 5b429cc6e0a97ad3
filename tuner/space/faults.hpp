#pragma once

#include "tuner/space/rule.hpp"

namespace paretune::space {

/// Looks into the faults that `rules` met. A fault counts only at a point that no constraint rules out, so that one
/// constraint can guard another. Returns a warning for each constraint that divides by zero, and throws InputError for
/// any other fault.
std::vector<std::string> review_faults(const Definition& definition, std::span<const Bindings> sizes,
                                       const std::deque<Rule>& rules);

} // namespace paretune::space
