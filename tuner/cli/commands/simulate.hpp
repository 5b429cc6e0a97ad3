#pragma once

#include "tuner/cli/command_line.hpp"

namespace paretune::cli {

/// Declares the command that runs a strategy on a recorded space and prints its regret by budget.
void add_simulate(CommandLine& line, Options& options);

} // namespace paretune::cli
