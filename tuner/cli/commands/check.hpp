#pragma once

#include <string>
#include <vector>

namespace paretune::cli {

struct CheckOptions {
    std::string program;
    std::vector<std::string> datasets;
    std::vector<std::string> sizes;
    bool list = false;
    bool json = false;
};

/// Validates a program and describes its space, with no device. Throws InputError.
void check(const CheckOptions& options);

} // namespace paretune::cli
