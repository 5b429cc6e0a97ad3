#pragma once

#include "tuner/cli/options.hpp"

// The file that -o names.

namespace paretune::cli {

/// Throws InputError if writing there cannot work, or would destroy a store or the command's own input.
void check_output(const std::filesystem::path& file, const Options& options);

/// Replaces the file in one step, so that it is never left half-written. Throws RunError.
void write_output(const std::filesystem::path& file, std::string_view content);

} // namespace paretune::cli
