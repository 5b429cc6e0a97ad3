#pragma once

#include "tuner/sensors/guardian.hpp"

#include <memory>
#include <optional>

namespace paretune::sensors {

/// One driver's way to read and set a clock. Frequencies are MHz.
class Dial {
public:
    virtual ~Dial() = default;

    virtual std::optional<double> current() const = 0;

    /// The folder to claim before any change.
    virtual std::filesystem::path folder() const = 0;

    /// Notes the present state for `restore`. Throws RunError if the clock cannot be set.
    virtual Rescue save() = 0;
    virtual void restore() = 0;

    /// Throws InputError if the hardware does not offer this frequency.
    virtual void check(double mhz) const = 0;
    virtual void pin(double mhz) = 0;

    /// Whether the driver reports what `pin` asked for.
    virtual bool is_pinned(double mhz) const = 0;
};

// These give null where there is no such clock.

std::unique_ptr<Dial> cpufreq_dial();

/// For a GPU that is not on PCI.
std::unique_ptr<Dial> devfreq_dial();

/// It can only be read.
std::unique_ptr<Dial> hwmon_dial(const std::string& pci_address);

std::unique_ptr<Dial> nvml_dial(const std::string& pci_address);

/// Drivers round a request to one of their steps.
inline bool is_near(double actual_mhz, double wanted_mhz) {
    return actual_mhz > 0.98 * wanted_mhz - 8 && actual_mhz < 1.02 * wanted_mhz + 8;
}

} // namespace paretune::sensors
