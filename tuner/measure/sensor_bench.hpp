#pragma once

#include "tuner/measure/wrapping_bench.hpp"

namespace paretune::measure {

/// The program's bench, which also measures `energy`, `cpu_mhz` and `gpu_mhz`, and sets the program's clock parameters
/// before each run. The clocks return to their former state when the result, or this process, ends.
/// Throws, before anything is built, if a needed sensor is missing or a clock cannot or may not be set.
std::unique_ptr<Bench> open_sensor_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                         const BenchSettings& settings);

/// The same around any bench. Of a kernel `program`, only the file's name and the clock parameters are read.
std::unique_ptr<Bench> open_sensor_bench(const program::Program& program, const BenchSettings& settings,
                                         const BenchOpener& open);

} // namespace paretune::measure
