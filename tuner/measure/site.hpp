#pragma once

#include "support/json.hpp"
#include "tuner/program/program.hpp"

namespace paretune::measure {

/// Where a bench works. It serves only to keep benches out of each other's way, and is never stored.
struct Site {
    /// Equal for all processes under one running kernel, in containers too.
    std::string machine;
    /// The cores that it may use, in rising order.
    std::vector<int> cores;
    /// See `Bench::accelerator`.
    std::string accelerator;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, machine, cores, accelerator)

/// This process's machine and cores.
Site this_site();

/// What `Site::accelerator` is while the program's bench opens. That runs a command before its device is known.
std::string accelerator_while_opening(const program::Program& program);

enum class Activity { building, timing };

/// Whether one would disturb the other. While cores are timed nobody else may use them, and an accelerator likewise.
bool clash(const Site& one, Activity its_activity, const Site& other, Activity others_activity);

} // namespace paretune::measure
