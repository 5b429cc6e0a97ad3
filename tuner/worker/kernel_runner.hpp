#pragma once

#include "tuner/worker/comparison.hpp"
#include "tuner/worker/guarded_buffer.hpp"

#include <map>

namespace paretune::worker {

/// Builds, launches and verifies kernels on one device. A configuration's fault is thrown as a Failure.
class KernelRunner {
public:
    /// May be called from a thread of the driver.
    using Notifier = std::function<void(Phase)>;

    KernelRunner(cl::Device device, Notifier notify);

    void load(std::size_t workload, const std::vector<program::BufferPlan>& buffers, const Bindings& sizes);
    /// One entry for each buffer: the right content after a run, or null.
    void expect(std::size_t workload, std::span<const Blob> contents);

    void build(const std::string& unit, const std::string& source, const std::string& options);
    void release(const std::string& unit);

    /// Launches as little of the job as makes the driver generate its code. Returns the seconds that this ran.
    double prime(const KernelJob& job);

    struct Run {
        Metrics metrics;
        /// Processor time that the whole worker spent while the kernels ran.
        double cpu_seconds = 0;
        /// For `as_reference`: one entry for each buffer, null unless it is an output.
        std::vector<Blob> outputs;
    };
    Run run(const KernelJob& job, const RunOptions& options);

private:
    struct Workload {
        std::vector<GuardedBuffer> buffers;
        std::vector<std::optional<ExpectedOutput>> expected;
        /// Which buffers may differ from their fill.
        std::vector<bool> dirty;
        /// Which ones each job changes, as its verified run showed.
        std::map<std::string, std::vector<bool>> changed_by;
    };

    std::vector<cl::Kernel> bind(const KernelJob& job);
    Run launch(std::span<const cl::Kernel> kernels, std::span<const program::Launch> launches, bool with_notices);
    Run run_with_transfers(std::span<const cl::Kernel> kernels, const KernelJob& job, bool with_notices);
    static void check_outputs(const Workload& workload, Run& run);
    static void collect_outputs(const Workload& workload, Run& run);

    cl::Device device_;
    cl::Context context_;
    cl::CommandQueue queue_;
    bool starts_after_compiling_;
    Notifier notify_;
    std::map<std::string, cl::Program> units_;
    std::map<std::size_t, Workload> workloads_;
    std::string downloaded_;
};

} // namespace paretune::worker
