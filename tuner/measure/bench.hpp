#pragma once

#include "repo/result.hpp"
#include "tuner/program/workload.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <variant>

namespace paretune::measure {

/// What one run gave.
struct Sample {
    /// Always a positive `time`, and `build_time`.
    Metrics metrics;
    /// The least that `time` could have been with nothing else on the machine, judged by the processor time used.
    double undisturbed_time = 0;
    /// Whether the output was compared with anything.
    bool verified = false;
    /// See `repo::Result::reference`.
    std::string reference;
};

struct Fault {
    repo::Status status = repo::Status::crashed;
    std::string reason;
    /// For a timeout: the seconds that the run was allowed, negated if it was the build that ran out.
    double deadline = 0;
    /// A timeout because it could no longer win.
    bool cut_short = false;
    std::string reference;
};

using RunOutcome = std::variant<Sample, Fault>;

struct RunRequest {
    /// Repeats of a run that was verified may leave this out.
    bool verify = true;
    double timeout = 0;
    /// The time of the best so far, if a run that is plainly slower may be abandoned.
    std::optional<double> time_to_beat;
    /// Build it once more first, past all caches, for a new sample of `build_time`.
    bool rebuild = false;
};

/// When a run may be abandoned, given the time to beat. Starting a new worker has its price too.
inline double hopeless_after(double time_to_beat) {
    return std::max(5 * time_to_beat, time_to_beat + 0.3);
}

enum class Purpose {
    /// Any shortcut that leaves the times comparable is welcome.
    search,
    /// Built exactly as the user would build them, and run under equal conditions.
    comparison
};

/// How a command program uses the files around it.
struct FileUse {
    /// What its fingerprint rests on, relative to its folder.
    std::vector<std::string> inputs;
    /// Whether it builds or writes outside {scratch}, so that two benches would tread on each other.
    bool writes_in_place = false;
};

/// Builds and runs one program's configurations on one device. A Bench does one thing at a time, so nothing of ours
/// is building while it times a run.
class Bench {
public:
    virtual ~Bench() = default;

    virtual const repo::Platform& platform() const = 0;

    /// Tells a machine's accelerators apart. Empty if the cores themselves are what is timed.
    virtual std::string accelerator() const { return ""; }

    /// How many configurations it builds most cheaply at once.
    virtual std::size_t useful_batch() const = 0;

    /// The deadline for a run while nothing is known of how long runs take.
    virtual double first_run_timeout() const { return 3600; }

    /// False if outputs are judged without any configuration's help, or not at all.
    virtual bool needs_reference() const { return true; }

    /// Whether each run is a process of its own, so that a repeat finds nothing warmed up.
    virtual bool starts_afresh() const { return false; }

    /// Builds these side by side, for all workloads. What goes wrong is told by `run`.
    /// `request` says how patient to be with anything that it runs meanwhile.
    virtual void prepare(std::span<const Bindings> configs, Purpose purpose, const RunRequest& request) = 0;

    /// Equal for prepared configurations that run the very same code in the same way.
    virtual std::string identity(const Bindings& config) const = 0;

    /// One run of a configuration from the latest `prepare`. Unless the program says what is right, the first verified
    /// run that succeeds on a workload gives the output that later ones must match.
    virtual RunOutcome run(const Bindings& config, std::size_t workload, const RunRequest& request) = 0;

    /// Metrics that are too dear to take for every configuration, but are wanted for the finalists.
    virtual Metrics extra_metrics(const Bindings& /*config*/, std::size_t /*workload*/, const RunRequest& /*request*/) {
        return {};
    }

    /// What the user should know of this bench, such as that outputs cannot be verified.
    virtual std::vector<std::string> warnings() const { return {}; }

    /// As far as its builds and runs have shown.
    virtual FileUse file_use() const { return {}; }
};

/// Tells the user at once why nothing seems to happen.
using Notify = std::function<void(const std::string&)>;

/// Names the folder in which campaigns claim their turns on a machine, or is "off".
inline constexpr const char* turns_variable = "PARETUNE_TURNS";

struct BenchSettings {
    /// An index or part of a name; empty for a GPU if there is one.
    std::string device;
    /// The measured metrics that the objectives and requirements rest on, so every run must give them.
    std::set<std::string, std::less<>> needed_metrics;
    Bindings default_config;
    /// Without it, a build may take many times as long as the first one did.
    std::optional<double> build_timeout;
    /// For the default's first run, if opening the bench makes one: --timeout, if given.
    std::optional<double> run_timeout;
    /// How many may build side by side.
    std::size_t workers = 1;
    bool allow_clocks = false;
    /// The same for benches in different processes whose turns a coordinator settles. Empty for any other.
    std::string campaign;
    Notify on_notice;
};

/// How many should build side by side on this machine, for a space of this size, unless the user has `asked`.
std::size_t builders_here(std::optional<std::size_t> asked, long double configurations);

/// The bench for this kind of program. `program` and `workloads` must outlive it. Throws InputError or RunError.
/// For a command this builds and runs the default once, to see which files it reads. So key results by
/// `program::current_fingerprint(program)` (tuner/program/inputs.hpp), called after this. Without a bench,
/// `Program::fingerprint` is right as it is.
std::unique_ptr<Bench> open_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                  const BenchSettings& settings);

/// What to give the compiler to get this configuration.
std::string options_to_paste(const program::Program& program, const program::Workload& workload,
                             const Bindings& config);

inline constexpr double least_build_deadline = 20;

/// The deadline for a build, if the first one took `first_build` seconds (zero before that).
inline double build_deadline(const BenchSettings& settings, double first_build) {
    return settings.build_timeout.value_or(first_build > 0 ? std::max(least_build_deadline, 30 * first_build) : 3600);
}

} // namespace paretune::measure
