#pragma once

#include "tuner/measure/kernel_worker.hpp"

#include <condition_variable>
#include <list>
#include <mutex>

namespace paretune::measure {

/// Gets a set of jobs ready on all the workers at once. Afterwards each job has a unit and a home, or a fault.
class KernelBuilder {
public:
    struct Settings {
        /// Compile several variants as one program.
        bool join = false;
        /// Make a driver that compiles at the first launch do so now, on every core.
        bool prime = false;
        Patience patience;
    };

    struct Report {
        /// Variants that a joint build was blamed on, and that built alone.
        std::size_t wrongly_blamed = 0;
        /// What priming spent in the compiler, and in the kernels.
        double compile_seconds = 0;
        double run_seconds = 0;
    };

    KernelBuilder(const KernelSource& source, std::span<KernelWorker> workers, const Settings& settings)
        : source_(source), workers_(workers), settings_(settings) {}

    Report build(std::span<Job* const> jobs);

private:
    struct Batch {
        enum class State { waiting, building, built };
        std::shared_ptr<const Unit> unit;
        /// Each with the index of its variant. They leave as they are primed.
        std::deque<std::pair<Job*, std::size_t>> jobs;
        bool was_blamed = false;
        State state = State::waiting;
    };
    using Lock = std::unique_lock<std::mutex>;

    void queue_together(std::span<Job* const> jobs, bool was_blamed);
    void queue_apart(std::span<Job* const> jobs, bool were_blamed);
    void work(std::size_t worker);
    void build_batch(std::size_t worker, Batch& batch, Lock& lock);
    void prime_batch(std::size_t worker, Batch& batch, Lock& lock);

    const KernelSource& source_;
    std::span<KernelWorker> workers_;
    Settings settings_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::list<Batch> batches_;
    Report report_;
    bool abandoned_ = false;
};

} // namespace paretune::measure
