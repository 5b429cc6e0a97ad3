#pragma once

#include "tuner/cli/command_line.hpp"
#include "tuner/cluster/fleet.hpp"
#include "tuner/cluster/seats.hpp"

// The part of `tune` that spreads a campaign over several devices or machines.

namespace paretune::cli {

struct SpreadOptions {
    cluster::Placement placement;
    std::string remote_program;
};

void add_spread_options(Command& command, SpreadOptions& options);

/// The command that the workers run.
void add_station(CommandLine& line);

/// Whether the campaign needs more than one device of this machine. Throws InputError.
bool is_spread(const Options& options, const SpreadOptions& spread);

/// Shows the progress, and each warning as it comes. Those are also added to `warnings`.
std::vector<cluster::Search> tune_spread(const campaign::Subject& subject, const Options& options,
                                         const SpreadOptions& spread, const campaign::TuningSettings& tuning,
                                         std::vector<std::string>& warnings);

} // namespace paretune::cli
