#pragma once

#include "tuner/measure/bench.hpp"
#include "tuner/measure/kernel_recipe.hpp"
#include "tuner/worker/device_info.hpp"

namespace paretune::measure {

/// A Bench for a kernel program, on the OpenCL device that the settings choose.
std::unique_ptr<Bench> open_kernel_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                         const BenchSettings& settings);

/// The same, where the program's files are not at hand. `devices` are this machine's.
std::unique_ptr<Bench> open_kernel_bench(KernelRecipe recipe, std::span<const worker::DeviceInfo> devices,
                                         const BenchSettings& settings);

/// The -D options and flags that build this configuration.
std::string kernel_options(const program::Program& program, const program::Workload& workload, const Bindings& config);

} // namespace paretune::measure
