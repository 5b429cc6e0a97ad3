#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace paretune::program {

/// A first program file for a kernel or an application.
struct Draft {
    /// Empty for an application.
    std::string kernel;
    std::string text;
    /// What was guessed, and so should be reviewed.
    std::vector<std::string> advice;
};

/// For the kernel of that name in `source`, or the first if the name is empty. The text is to be saved in `folder`.
/// Throws InputError.
Draft draft_program(const std::filesystem::path& source, std::string_view kernel, const std::filesystem::path& folder);

/// Whether this is a folder, a Makefile, a CMakeLists.txt, or a C or C++ source that defines no kernel.
bool is_application(const std::filesystem::path& path);

/// Where an application's program file belongs.
std::filesystem::path application_file(const std::filesystem::path& path);

/// A command program, to be saved in the folder of `application_file`. It runs nothing. Throws InputError.
Draft draft_application(const std::filesystem::path& path);

} // namespace paretune::program
