#include "tuner/cli/commands/spread.hpp"

#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cluster/bench_service.hpp"
#include "tuner/cluster/station.hpp"

#include <algorithm>

namespace paretune::cli {
namespace {

campaign::Progress sum_of(std::span<const cluster::Search> searches) {
    campaign::Progress sum = searches.front().progress;
    for (const cluster::Search& search : searches.subspan(1)) {
        sum.phase = std::max(sum.phase, search.progress.phase);
        sum.measured += search.progress.measured;
        sum.reused += search.progress.reused;
    }
    if (sum.total) {
        *sum.total *= searches.size();
    }
    return sum;
}

} // namespace

void add_spread_options(Command& command, SpreadOptions& options) {
    cluster::Placement& placement = options.placement;
    command.count("--slurm", placement.slurm, "Start this many workers with srun")
        .text("--partition", "NAME", placement.partition, "Slurm's partition")
        .text("--account", "NAME", placement.account, "Slurm's account")
        .text("--gpus", "[TYPE:]N", placement.gpus, "The GPUs for each of Slurm's workers")
        .texts("--srun-option", "OPTION", placement.srun_options, "For srun, as in --srun-option=--time=30")
        .texts("--launcher", "COMMAND", placement.launchers,
               "Start a worker through it, as in \"ssh board\"; repeatable")
        .text("--remote-program", "PATH", options.remote_program, "Where workers find paretune (default: as here)");
}

void add_station(CommandLine& line) {
    line.add("station", "").runs([] {
        cluster::BenchService service;
        serve_as_station(service);
        return 0;
    });
}

bool is_spread(const Options& options, const SpreadOptions& spread) {
    if (!spread.remote_program.empty() && !spread.placement.is_elsewhere()) {
        throw InputError("--remote-program is for workers on other machines; add --launcher COMMAND or --slurm N");
    }
    return seats_for(spread.placement, options.devices, options.workers).size() > 1 || spread.placement.is_elsewhere();
}

std::vector<cluster::Search> tune_spread(const campaign::Subject& subject, const Options& options,
                                         const SpreadOptions& spread, const campaign::TuningSettings& tuning,
                                         std::vector<std::string>& warnings) {
    Options deviceless = options;
    deviceless.devices.clear();
    const cluster::Assignment assignment{.subject = subject,
                                         .choice = {options.program, options.datasets, options.sizes},
                                         .session = session_settings(deviceless),
                                         .tuning = tuning,
                                         .devices = options.devices,
                                         .seats = seats_for(spread.placement, options.devices, options.workers),
                                         .remote_program = spread.remote_program};
    // The bar shows the best of the first search.
    std::optional<ProgressBar> bar;
    const auto show = [&](std::span<const cluster::Search> searches) {
        if (searches.empty()) {
            std::fputs(spread.placement.slurm ? "waiting for Slurm to start the first worker\n" : "", stderr);
            return;
        }
        if (!bar) {
            bar.emplace(searches.front().session->ledger(), tuning.budget.seconds);
        }
        bar->show(sum_of(searches));
    };
    const auto warn = [&](const std::string& warning) {
        if (std::ranges::count(warnings, warning) == 0) {
            ProgressBar::erase();
            print_warnings({&warnings.emplace_back(warning), 1});
        }
    };
    return tune_on_stations(assignment, {show, warn});
}

} // namespace paretune::cli
