#include "tuner/cli/report.hpp"

namespace paretune::cli {

void add_report(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
