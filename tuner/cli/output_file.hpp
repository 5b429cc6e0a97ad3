#pragma once

#include "tuner/cli/options.hpp"

// The file that -o names.

namespace paretune::cli {

/// Throws InputError if writing there cannot work, or would destroy a store or the command's own input.
void check_output(const std::filesystem::path& file, const Options& options);

} // namespace paretune::cli
