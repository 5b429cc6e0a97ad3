#include "tuner/cli/import.hpp"

namespace paretune::cli {

void add_import(CommandLine& /*line*/, Options& /*options*/) {}

} // namespace paretune::cli
