#pragma once

#include "tuner/measure/bench.hpp"

namespace paretune::measure {

/// A Bench for a kernel program, on the OpenCL device that the settings choose.
std::unique_ptr<Bench> open_kernel_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                         const BenchSettings& settings);

/// The -D options and flags that build this configuration.
std::string kernel_options(const program::Program& program, const program::Workload& workload, const Bindings& config);

} // namespace paretune::measure
