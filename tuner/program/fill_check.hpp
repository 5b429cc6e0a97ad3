#pragma once

#include "tuner/program/workload.hpp"

namespace paretune::program {

/// Tries the formulas that fill a kernel program's buffers under `config`, so that one which fails is refused before
/// any build. Throws InputError.
void check_fills(const Program& program, const Workload& workload, const Bindings& config);

} // namespace paretune::program
