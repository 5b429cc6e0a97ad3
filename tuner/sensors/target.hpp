#pragma once

#include <string>

namespace paretune::sensors {

/// The device that does the work. The default is the host's processor.
struct Target {
    bool is_gpu = false;
    /// A GPU's address as sysfs spells it, "0000:3b:00.0". Empty for one that is not on PCI, such as a Mali.
    std::string pci_address;
};

} // namespace paretune::sensors
