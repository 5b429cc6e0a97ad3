#pragma once

#include "repo/platform.hpp"

#include <map>

namespace paretune::campaign {

/// How much another device has in common with ours, the most first.
enum class Kinship { device, architecture, vendor, none };

std::string_view name_of(Kinship kinship);

/// Tells how closely devices are related to one device, by meta/device_families.json.
class Relatives {
public:
    explicit Relatives(const repo::Platform& own);

    /// Of a device that is not here, and known only by a part of its name.
    explicit Relatives(std::string_view name);

    const std::string& name() const { return name_; }
    Kinship kinship(const repo::Platform& other);

private:
    /// Each is empty if unknown. A vendor's processors and its GPUs are no relatives, so `vendor` includes the kind.
    struct Family {
        std::string vendor;
        std::string architecture;
    };

    static Family family_of(const repo::Platform& platform);

    std::string name_;
    bool is_whole_name_;
    Family family_;
    std::map<std::pair<std::string, std::string>, Kinship> known_;
};

} // namespace paretune::campaign
