#pragma once

#include "tuner/cli/commands/learn_evidence.hpp"
#include "tuner/learn/doubt.hpp"

namespace paretune::cli {

/// From --range NAME=LOW..HIGH or NAME=LIST. Throws InputError.
learn::Ranges parse_ranges(std::span<const std::string> texts);

/// `stated`, or if that is empty, what lies between the measured values of each feature in `settable` that varies.
learn::Ranges ranges_for(const learn::Problem& problem, const learn::Ranges& stated,
                         std::span<const std::string> settable);

/// Measures `count` new points where the selector is least sure, and at every point the choices that it might make.
/// Without enough results to go by, it starts at the ends of the ranges. Returns the points that were new.
std::vector<Bindings> learn_actively(const Options& options, const SelectorOptions& selector,
                                     const learn::Ranges& stated, std::size_t count);

} // namespace paretune::cli
