#pragma once

#include <string>

namespace paretune::cli {

struct InitOptions {
    std::string source;
    /// Empty for the first in the source.
    std::string kernel;
    /// Empty for the source's name with .json, or a project's program.json.
    std::string output;
    bool json = false;
};

/// Writes a first program file for a kernel or an application, and never over an existing file. Throws InputError.
void init(const InitOptions& options);

} // namespace paretune::cli
