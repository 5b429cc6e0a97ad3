#pragma once

#include "tuner/cli/command_line.hpp"

namespace paretune::cli {

/// Gives the text of the C header for `options.program`. Throws InputError or RunError.
using HeaderWriter = std::function<std::string(const Options& options)>;

/// Declares on `export` the options that shape the header's selector, which are those of `learn`.
HeaderWriter add_header_options(Command& command);

} // namespace paretune::cli
