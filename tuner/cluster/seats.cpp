#include "tuner/cluster/seats.hpp"

#include <wordexp.h>

#include <cstdlib>

namespace paretune::cluster {
namespace {

using Words = std::vector<std::string>;

/// Each takes two file descriptors, of which a process usually has 1,024.
constexpr std::size_t most_seats = 400;

Words split(const std::string& launcher) {
    wordexp_t found{};
    Words words;
    if (wordexp(launcher.c_str(), &found, WRDE_NOCMD | WRDE_UNDEF) == 0) {
        words.assign(found.we_wordv, found.we_wordv + found.we_wordc);
        wordfree(&found);
    }
    if (words.empty()) {
        throw InputError("--launcher \"{}\": give one command, such as \"ssh board\"; put pipes, redirections and the "
                         "like in a script that ends with exec \"$@\"",
                         launcher);
    }
    return words;
}

/// The number that a variable of Slurm's starts with, or zero.
std::size_t slurm_number(const char* name) {
    const char* const text = std::getenv(name);
    return text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
}

/// Each worker is a job of its own, or a step of the allocation that this runs in, so that each comes and goes alone.
Words srun_command(const Placement& placement, std::optional<std::size_t> builders) {
    Words words{"srun", "--nodes=1", "--ntasks=1", "--unbuffered", "--job-name=paretune"};
    const std::size_t nodes = slurm_number("SLURM_JOB_NUM_NODES");
    std::size_t cores = builders.value_or(0);
    if (nodes > 0 && *placement.slurm > nodes) {
        // A step would otherwise take all of its node's cores and memory, and the next would wait for it.
        const std::size_t on_each = (*placement.slurm + nodes - 1) / nodes;
        cores = builders.value_or(std::max<std::size_t>(slurm_number("SLURM_JOB_CPUS_PER_NODE") / on_each, 1));
        words.insert(words.end(), {"--exact", "--mem=0"});
    }
    // Slurm's special steps, such as salloc's shell, have the highest numbers and hold no cores.
    constexpr std::size_t first_special_step = 0xfffffff0;
    if (std::getenv("SLURM_STEP_ID") != nullptr && slurm_number("SLURM_STEP_ID") < first_special_step) {
        words.emplace_back("--overlap");
    }
    for (const auto& [option, value] : {std::pair{"--cpus-per-task=", cores == 0 ? "" : std::to_string(cores)},
                                        {"--partition=", placement.partition},
                                        {"--account=", placement.account},
                                        {"--gpus=", placement.gpus}}) {
        if (!value.empty()) {
            words.push_back(option + value);
        }
    }
    words.insert(words.end(), placement.srun_options.begin(), placement.srun_options.end());
    return words;
}

void check(const Placement& placement, std::size_t devices) {
    const bool has_slurm_options = !placement.partition.empty() || !placement.account.empty() ||
                                   !placement.gpus.empty() || !placement.srun_options.empty();
    if (has_slurm_options && !placement.slurm) {
        throw InputError("--partition, --account, --gpus and --srun-option are passed to Slurm; add --slurm N");
    }
    if (placement.slurm && devices > 1) {
        throw InputError("--slurm: each of its workers has one device; give at most one --device, and --gpus 1 for a "
                         "GPU each");
    }
    if (std::min(placement.slurm.value_or(0), most_seats + 1) + placement.launchers.size() * devices > most_seats) {
        throw InputError("a campaign takes at most {} workers; ask for fewer", most_seats);
    }
}

} // namespace

std::vector<Seat> seats_for(const Placement& placement, std::span<const std::string> devices,
                            std::optional<std::size_t> builders) {
    const std::size_t each = std::max<std::size_t>(devices.size(), 1);
    check(placement, each);
    std::vector<Seat> seats;
    for (std::size_t position = 0; position < each; ++position) {
        const std::string device = devices.empty() ? "" : "device " + devices[position];
        if (!placement.is_elsewhere()) {
            seats.push_back({"the worker for " + device, {}, position});
        }
        for (const std::string& launcher : placement.launchers) {
            seats.push_back(
                {fmt::format("the worker \"{}\"{}{}", launcher, each > 1 ? " for " : "", each > 1 ? device : ""),
                 split(launcher), position});
        }
    }
    for (std::size_t number = 1; number <= placement.slurm.value_or(0); ++number) {
        seats.push_back({"a Slurm worker", srun_command(placement, builders), 0, true});
    }
    return seats;
}

} // namespace paretune::cluster
