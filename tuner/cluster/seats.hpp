#pragma once

#include "tuner/cluster/assignment.hpp"

namespace paretune::cluster {

/// Where the user wants workers.
struct Placement {
    /// Each is a command line, as a shell would split it.
    std::vector<std::string> launchers;
    /// How many to ask of Slurm, and what to ask for each.
    std::optional<std::size_t> slurm;
    std::string partition;
    std::string account;
    std::string gpus;
    std::vector<std::string> srun_options;

    bool is_elsewhere() const { return slurm || !launchers.empty(); }
};

/// One seat for each of the `devices`, or for the default device, behind each launcher or else on this machine.
/// `builders` is --workers. Throws InputError.
std::vector<Seat> seats_for(const Placement& placement, std::span<const std::string> devices,
                            std::optional<std::size_t> builders);

} // namespace paretune::cluster
