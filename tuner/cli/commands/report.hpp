#pragma once

#include "tuner/cli/command_line.hpp"

namespace paretune::cli {

void add_report(CommandLine& line, Options& options);

} // namespace paretune::cli
