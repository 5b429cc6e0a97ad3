#pragma once

namespace paretune::cli {

struct ListOptions {
    bool json = false;
};

/// Prints the bundled programs and datasets.
void list(const ListOptions& options);

} // namespace paretune::cli
