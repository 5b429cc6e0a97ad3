#pragma once

#include "tuner/cli/command_line.hpp"

namespace paretune::cli {

void add_sync(CommandLine& line, Options& options);

} // namespace paretune::cli
