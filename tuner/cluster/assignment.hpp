#pragma once

#include "tuner/campaign/tuning.hpp"

namespace paretune::cluster {

/// A place for one station.
struct Seat {
    /// For messages only, since it may name a host.
    std::string label;
    /// The words before the station's own command line; none for a station on this machine.
    std::vector<std::string> launcher;
    /// Which of the assignment's devices is its own.
    std::size_t position = 0;
    /// It may wait in a queue, and the campaign may end without it.
    bool is_queued = false;
};

/// A campaign for several stations.
struct Assignment {
    const campaign::Subject& subject;
    /// How the subject was named, since a station reads a command program for itself.
    campaign::SubjectChoice choice;
    /// Its `device` is not read.
    campaign::SessionSettings session;
    campaign::TuningSettings tuning;
    /// As the user named them. Each station looks them up on its own machine.
    std::vector<std::string> devices;
    std::vector<Seat> seats;
    /// Paretune's executable as launchers find it; if empty, the path that it has here, or else its name on the PATH.
    std::string remote_program;
};

} // namespace paretune::cluster
