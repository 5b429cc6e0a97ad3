#pragma once

#include "tuner/measure/bench.hpp"

namespace paretune::measure {

/// Adds `energy`, `cpu_mhz` and `gpu_mhz` to what `inner` measures, and sets the program's clock parameters before each
/// run. The clocks return to their former state when the result, or this process, ends.
/// Throws, before anything is built, if a needed sensor is missing or a clock cannot or may not be set.
std::unique_ptr<Bench> with_sensors(std::unique_ptr<Bench> inner, const program::Program& program,
                                    const BenchSettings& settings);

} // namespace paretune::measure
