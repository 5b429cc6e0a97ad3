#pragma once

#include "tuner/learn/training.hpp"

namespace paretune::learn {

/// How many power laws `fit_power_laws` gives on this ground.
std::size_t count_power_laws(const Ground& ground);

/// Power laws of one term, two terms and so on, among the training's most useful choices. Each drops from the next the
/// term that matters least.
std::vector<PowerLaw> fit_power_laws(const Training& training);

} // namespace paretune::learn
