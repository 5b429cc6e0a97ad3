#pragma once

#include "tuner/measure/bench.hpp"
#include "tuner/measure/printed.hpp"
#include "tuner/worker/protocol.hpp"

#include <sys/types.h>

#include <filesystem>

namespace paretune::measure {

/// How long a worker may stay in each phase of one request, in seconds.
struct Patience {
    worker::Phase first_phase = worker::Phase::tidying;
    double compiling = 0;
    double running = 0;
    /// A run is cut short once it has lasted `cut_after` and the worker has used `cut_after_cpu` of processor time
    /// on it. The second shows that it is slow, and not just kept waiting.
    std::optional<double> cut_after;
    double cut_after_cpu = 0;
};

/// A fault, and what the worker knows about trying again.
struct WorkerFault : Fault {
    /// Another worker would find the same.
    bool certain = false;
};

using Answer = std::variant<worker::Message, WorkerFault>;

/// A child process in a group of its own, and the stream to it.
class WorkerProcess {
public:
    enum class Dismissal {
        /// Killed with its group, leaving its scratch folder for others.
        kill,
        /// The stream is closed, and it clears up as if the parent had died.
        hang_up
    };

    /// The worker removes `scratch` if its parent dies. `environment` adds NAME=VALUE entries to ours.
    WorkerProcess(const std::filesystem::path& scratch, std::vector<std::string> environment, Dismissal dismissal);
    ~WorkerProcess();
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;

    /// False after a crash, a timeout or a failure that spoiled it.
    bool is_alive() const { return pid_ > 0; }

    /// Throws Interrupted, and InputError or RunError if the worker answers with one.
    Answer call(const worker::Message& request, const Patience& patience = {});

    /// How long the latest call spent in the compiling phase.
    double seconds_compiling() const { return seconds_compiling_; }

private:
    std::optional<WorkerFault> wait_for_message(worker::Phase phase, const Patience& patience);
    double cpu_seconds() const;
    /// Returns the status that it ended with.
    int dismiss();
    WorkerFault describe_death();

    Dismissal dismissal_;
    pid_t pid_ = 0;
    int stream_ = -1;
    /// During this request.
    Printed printed_;
    double seconds_compiling_ = 0;
};

} // namespace paretune::measure
