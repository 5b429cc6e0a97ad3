#pragma once

#include "tuner/measure/wrapping_bench.hpp"

namespace paretune::measure {

/// The bench that `open` gives, which opens, builds and runs only when that disturbs no other campaign on this
/// machine, and is disturbed by none. Of a kernel `program`, nothing is read.
std::unique_ptr<Bench> open_turn_bench(const program::Program& program, const BenchSettings& settings,
                                       const BenchOpener& open);

} // namespace paretune::measure
