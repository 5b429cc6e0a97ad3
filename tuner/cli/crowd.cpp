#include "tuner/cli/crowd.hpp"

namespace paretune::cli {

void add_crowd(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
