#pragma once

#include "tests/harness/fixtures.hpp"

#include <sys/wait.h>

#include <cstdlib>

namespace paretune::testing {

struct ShellResult {
    int status = 0;
    std::string out;
    std::string err;
};

/// Runs a test's own command line inside the folder.
inline ShellResult run_shell(const Folder& folder, const std::string& command) {
    const int status = std::system(fmt::format("cd '{}' && {} >out 2>err", folder.path().string(), command).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder.path() / "out", 1 << 24),
            read_file(folder.path() / "err", 1 << 24)};
}

} // namespace paretune::testing
