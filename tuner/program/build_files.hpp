#pragma once

#include <string>
#include <string_view>
#include <vector>

// What can be told of a project's build files by reading them, without running make or CMake.

namespace paretune::program {

struct MakefileFacts {
    /// What the first rule builds, or "" if that cannot be told.
    std::string product;
    /// The words that the variable holds outside any conditional. References to other variables stay in them.
    std::vector<std::string> flags;
    /// The variable is also set inside a conditional, or for one target.
    bool has_other_flags = false;
};

/// `variable` is CFLAGS or CXXFLAGS.
MakefileFacts read_makefile(std::string_view text, const std::string& variable);

/// The first argument of the first call of a CMake command, or "".
std::string cmake_argument(std::string_view text, std::string_view command);

} // namespace paretune::program
