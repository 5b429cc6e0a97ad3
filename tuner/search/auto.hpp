#pragma once

#include "tuner/search/strategy.hpp"

namespace paretune::search {

/// Bayesian optimisation: each point is the one expected to add most to the front, or to the best score.
std::unique_ptr<Strategy> make_auto(Problem problem);

} // namespace paretune::search
