#pragma once

#include "tuner/measure/bench.hpp"

namespace paretune::measure {

/// Builds and runs the default once, watched, to learn what it reads and which compilers it uses.
std::unique_ptr<Bench> open_command_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                          const BenchSettings& settings);

} // namespace paretune::measure
