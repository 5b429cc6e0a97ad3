#include "tuner/cli/learn.hpp"

namespace paretune::cli {

void add_learn(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
