#include "tuner/cli/export.hpp"

namespace paretune::cli {

void add_export(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
