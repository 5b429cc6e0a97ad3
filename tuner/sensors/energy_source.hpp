#pragma once

#include "tuner/sensors/target.hpp"

#include <functional>
#include <vector>

namespace paretune::sensors {

/// One quantity to read again and again.
struct Channel {
    /// Joules for a counter, otherwise watts. Throws RunError.
    std::function<double()> read;
    bool is_counter = false;
    /// The joules at which the counter starts again from zero; 0 if it never does.
    double range = 0;
};

/// Channels that do not overlap, so that their sum is meaningful.
struct EnergySource {
    std::string name;
    std::vector<Channel> channels;
    double shortest_seconds = 0;
};

/// The sensor that covers the target. Throws RunError if there is none.
EnergySource find_energy_source(const Target& target);

} // namespace paretune::sensors
