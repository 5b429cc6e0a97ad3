#include "tuner/cli/export_header.hpp"

namespace paretune::cli {

HeaderWriter add_header_options(Command& /*command*/) {
    return [](const Options& options) -> std::string {
        throw RunError("{}: this build writes no header", options.program);
    };
}

} // namespace paretune::cli
