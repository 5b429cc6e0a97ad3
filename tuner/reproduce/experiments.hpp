#pragma once

#include "tuner/reproduce/description.hpp"
#include "tuner/reproduce/outcome.hpp"
#include "tuner/reproduce/request.hpp"

// The experiments of "Live CK report: analyzing, autotuning and adapting OpenCL applications", by Anton Lokhmotov and
// Grigori Fursin. Each throws InputError or RunError.

namespace paretune::reproduce {

/// P1.
Outcome compare_flags(const Description& description, const Request& request);
/// P2.
Outcome find_front(const Description& description, const Request& request);
/// P3 and P4.
Outcome compare_times(const Description& description, const Request& request);
Outcome compare_ratios(const Description& description, const Request& request);
/// P5 and P6.
Outcome grow_trees(const Description& description, const Request& request);
Outcome tabulate_rates(const Description& description, const Request& request);

/// The report's "expected time": the highest of 100 points of a density estimate over the times and two zeros.
double padded_peak(std::span<const double> times);

} // namespace paretune::reproduce
