#pragma once

#include "repo/result.hpp"

#include <filesystem>

// A report is made to be passed on, so it names no folder, user or host.

namespace paretune::report {

class Censor {
public:
    /// Knows this machine's names, and the folders that a program with this file is likely to mention.
    explicit Censor(const std::filesystem::path& program_file);

    /// With paths cut down to their file's name, and the user's and the host's names replaced.
    std::string text(std::string text) const;

    /// The first line of its reason, as `text`, and without what a crashing program printed.
    std::string reason(const repo::Result& failure) const;

private:
    /// Longest first. They may hold spaces, which end any other path.
    std::vector<std::string> folders_;
    std::vector<std::pair<std::string, std::string>> names_;
};

/// How a command in a report names this file: from the working folder if it is in there, and otherwise by name alone.
std::string public_path(const std::filesystem::path& file);

} // namespace paretune::report
