#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace paretune::program {

/// A first program file for a kernel.
struct Draft {
    std::string kernel;
    std::string text;
    /// What was guessed, and so should be reviewed.
    std::vector<std::string> advice;
};

/// For the kernel of that name in `source`, or the first if the name is empty. The text is to be saved in `folder`.
/// Throws InputError.
Draft draft_program(const std::filesystem::path& source, std::string_view kernel, const std::filesystem::path& folder);

} // namespace paretune::program
