#include "tuner/cli/serve.hpp"

namespace paretune::cli {

void add_serve(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
