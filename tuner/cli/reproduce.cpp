#include "tuner/cli/reproduce.hpp"

namespace paretune::cli {

void add_reproduce(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
