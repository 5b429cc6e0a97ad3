#pragma once

#include "repo/platform.hpp"

namespace paretune::worker {

/// What a device can hold and how its driver behaves.
struct DeviceInfo {
    repo::Platform platform;
    std::uint64_t memory_bytes = 0;
    std::uint64_t local_memory_bytes = 0;
    std::uint64_t max_work_group = 0;
    /// PoCL generates code at the first launch of each work-group size, and shares it through a disk cache.
    bool compiles_at_launch = false;
    /// As sysfs spells it; empty unless the driver tells.
    std::string pci_address;
};

} // namespace paretune::worker
