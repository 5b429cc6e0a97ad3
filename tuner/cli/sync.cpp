#include "tuner/cli/sync.hpp"

namespace paretune::cli {

void add_sync(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
