#pragma once

#include "tuner/cli/command_line.hpp"

namespace paretune::cli {

void add_crowd(CommandLine& line, Options& options);

} // namespace paretune::cli
