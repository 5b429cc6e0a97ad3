#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace paretune::repo {

/// Where a result was measured. It names no user, host or path. Results are reused only on an equal platform.
struct Platform {
    /// "cpu", "gpu" or "accelerator".
    std::string kind;
    std::string vendor;
    /// The same under every driver; see `canonical_device_name`.
    std::string device;
    /// What the driver calls the device.
    std::string reported_name;
    /// The OpenCL platform and driver with their versions, or the compiler of a command program.
    std::string driver;
    std::int64_t compute_units = 0;
    /// A hash of the environment variables that change what the driver does; empty if none is set.
    std::string settings;

    bool operator==(const Platform&) const = default;
};

/// One name for a device that drivers spell in several ways, by meta/device_aliases.json.
std::string canonical_device_name(std::string_view reported);

/// Whether `part` occurs in the vendor, either name or the kind, ignoring case.
bool is_named(const Platform& platform, std::string_view part);

} // namespace paretune::repo
