#pragma once

#include "support/json.hpp"
#include "tuner/cluster/fleet.hpp"

// The one configuration for all of a campaign's unlike devices.

namespace paretune::cli {

std::string overall_text(std::span<const cluster::Search> searches);

/// With the keys "best", "confirmed", "speedup" and "tied", as for one device.
Json overall_json(std::span<const cluster::Search> searches);

} // namespace paretune::cli
