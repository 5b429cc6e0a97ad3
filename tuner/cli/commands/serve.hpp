#pragma once

#include "tuner/cli/command_line.hpp"

namespace paretune::cli {

void add_serve(CommandLine& line, Options& options);

} // namespace paretune::cli
