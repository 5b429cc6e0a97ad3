#pragma once

#include "tuner/measure/kernel_source.hpp"
#include "tuner/measure/worker_process.hpp"

#include <deque>

namespace paretune::measure {

/// All that a new worker needs in order to take over.
struct KernelSetup {
    struct Inputs {
        std::vector<program::BufferPlan> buffers;
        Bindings sizes;
        /// For each buffer, its right content after a run, or null.
        std::vector<worker::Blob> expected;
    };

    std::size_t device = 0;
    std::filesystem::path scratch;
    std::vector<std::string> environment;
    std::vector<Inputs> workloads;
};

/// Makes PoCL build quickly, with its cache in `scratch`: shared by the workers, cold at the start, gone at the end.
std::vector<std::string> pocl_environment(const std::filesystem::path& scratch);

/// One configuration on one workload, and how far it has got.
struct Job {
    Bindings macros;
    std::string options;
    worker::KernelJob launch;

    std::shared_ptr<const Unit> unit;
    /// The worker that has it ready.
    std::size_t home = 0;
    /// Its share of building the unit, and the code generation at its first launch.
    double unit_seconds = 0;
    double launch_seconds = 0;
    bool has_launched = false;
    /// What went wrong before its first run.
    std::optional<WorkerFault> fault;
    /// How often it failed and then passed on a fresh worker.
    int strikes = 0;
    /// Even priming it ran past the deadline, so a timeout needs no second try.
    bool has_hung = false;

    void assign(std::shared_ptr<const Unit> to, std::size_t variant) {
        unit = std::move(to);
        launch.unit = unit->id;
        launch.prefix = unit->prefix(variant);
        has_launched = false;
    }
};

/// A worker for kernels that starts, or starts again, whenever it is needed, and is sent only what it lacks.
class KernelWorker {
public:
    explicit KernelWorker(const KernelSetup& setup) : setup_(&setup) {}

    bool is_running() const { return process_ && process_->is_alive(); }

    std::optional<WorkerFault> build(const Unit& unit, double deadline);

    /// Sends "prime" or "run" for the job, and notes how long a first launch compiled.
    Answer launch(std::string_view action, Job& job, const worker::RunOptions& options, const Patience& patience);

private:
    void start();
    /// For requests that no configuration can be blamed for. Throws RunError.
    void insist(const worker::Message& request);

    const KernelSetup* setup_;
    std::unique_ptr<WorkerProcess> process_;
    /// The units that it holds, least recently used first.
    std::deque<std::string> units_;
    /// For each workload that it has loaded, what it was told to expect.
    std::map<std::size_t, std::vector<worker::Blob>> loaded_;
};

} // namespace paretune::measure
