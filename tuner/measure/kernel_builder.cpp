#include "tuner/measure/kernel_builder.hpp"

#include "support/stopwatch.hpp"

#include <future>

namespace paretune::measure {
namespace {

/// Beyond this, the fixed cost of a build hardly shrinks any more, and PoCL's cost for each kernel grows.
constexpr std::size_t most_variants_joined = 24;

/// Helping with another worker's batch means loading it first, which costs about as much as priming one job.
constexpr std::size_t least_jobs_worth_sharing = 3;

template <typename Key>
std::map<Key, std::vector<Job*>> grouped(std::span<Job* const> jobs, Key Job::* key) {
    std::map<Key, std::vector<Job*>> groups;
    for (Job* job : jobs) {
        groups[job->*key].push_back(job);
    }
    return groups;
}

/// Runs `action` with the lock released.
auto unlocked(std::unique_lock<std::mutex>& lock, const auto& action) {
    lock.unlock();
    auto result = action();
    lock.lock();
    return result;
}

} // namespace

void KernelBuilder::queue_together(std::span<Job* const> jobs, bool was_blamed) {
    Batch& batch = batches_.emplace_back(Batch{.was_blamed = was_blamed});
    std::vector<Bindings> variants;
    for (const auto& [macros, sharers] : grouped(jobs, &Job::macros)) {
        for (Job* job : sharers) {
            batch.jobs.emplace_back(job, variants.size());
        }
        variants.push_back(macros);
    }
    batch.unit = std::make_shared<const Unit>(source_.unit(variants, jobs.front()->options));
    for (const auto& [job, variant] : batch.jobs) {
        job->assign(batch.unit, variant);
    }
}

void KernelBuilder::queue_apart(std::span<Job* const> jobs, bool were_blamed) {
    for (const auto& [macros, sharers] : grouped(jobs, &Job::macros)) {
        queue_together(sharers, were_blamed);
    }
}

KernelBuilder::Report KernelBuilder::build(std::span<Job* const> jobs) {
    const auto by_options = grouped(jobs, &Job::options);
    for (const auto& [options, alike] : by_options) {
        if (!settings_.join) {
            queue_apart(alike, false);
            continue;
        }
        const auto variants = grouped(alike, &Job::macros);
        const std::size_t for_workers = (workers_.size() + by_options.size() - 1) / by_options.size();
        const std::size_t for_size = (variants.size() + most_variants_joined - 1) / most_variants_joined;
        // Dealt out like cards, since neighbours cost alike.
        std::vector<std::vector<Job*>> hands(std::min(variants.size(), std::max(for_workers, for_size)));
        for (std::size_t dealt = 0; const auto& [macros, sharers] : variants) {
            std::ranges::copy(sharers, std::back_inserter(hands[dealt++ % hands.size()]));
        }
        for (const std::vector<Job*>& hand : hands) {
            queue_together(hand, false);
        }
    }
    std::vector<std::future<void>> threads;
    threads.reserve(workers_.size());
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
        threads.push_back(std::async(std::launch::async, [this, worker] {
            try {
                work(worker);
            } catch (...) {
                const Lock lock(mutex_);
                abandoned_ = true;
                changed_.notify_all();
                throw;
            }
        }));
    }
    for (std::future<void>& thread : threads) {
        thread.get();
    }
    return report_;
}

void KernelBuilder::work(std::size_t worker) {
    Lock lock(mutex_);
    const auto in_state = [&](Batch::State state) { return std::ranges::find(batches_, state, &Batch::state); };
    const auto jobs_left = [](const Batch& batch) {
        return batch.state == Batch::State::built ? batch.jobs.size() : 0;
    };
    while (!abandoned_ && !batches_.empty()) {
        if (const auto waiting = in_state(Batch::State::waiting); waiting != batches_.end()) {
            build_batch(worker, *waiting, lock);
            prime_batch(worker, *waiting, lock);
        } else if (const auto fullest = std::ranges::max_element(batches_, {}, jobs_left);
                   jobs_left(*fullest) >= least_jobs_worth_sharing) {
            prime_batch(worker, *fullest, lock);
        } else if (in_state(Batch::State::building) == batches_.end()) {
            return;
        } else if (!workers_[worker].is_running()) {
            // A compiler's first build is several times slower than the rest. An idle worker can get it over with.
            const std::array<Bindings, 1> no_macros;
            const Unit trifle = KernelSource(fmt::format("kernel void warm_up_{}() {{}}", worker)).unit(no_macros, "");
            if (unlocked(lock, [&] { return workers_[worker].build(trifle, settings_.patience.compiling); })) {
                return;
            }
        } else {
            changed_.wait(lock);
        }
    }
}

void KernelBuilder::build_batch(std::size_t worker, Batch& batch, Lock& lock) {
    batch.state = Batch::State::building;
    const Unit& unit = *batch.unit;
    const Stopwatch clock;
    const auto fault = unlocked(lock, [&] { return workers_[worker].build(unit, settings_.patience.compiling); });
    std::vector<Job*> blamed;
    std::vector<Job*> bystanders;
    for (const auto& [job, variant] : batch.jobs) {
        job->home = worker;
        job->unit_seconds = clock.seconds() / static_cast<double>(unit.variants);
        if (fault && unit.variants == 1) {
            job->fault = fault;
        } else if (fault) {
            (unit.is_blamed(variant, fault->reason) ? blamed : bystanders).push_back(job);
        }
    }
    if (blamed.empty()) {
        blamed.swap(bystanders);
    }
    queue_apart(blamed, true);
    if (!bystanders.empty()) {
        queue_together(bystanders, false);
    }
    report_.wrongly_blamed += batch.was_blamed && !fault ? 1 : 0;
    if (fault || !settings_.prime) {
        batch.jobs.clear();
    }
    batch.state = Batch::State::built;
    changed_.notify_all();
}

void KernelBuilder::prime_batch(std::size_t worker, Batch& batch, Lock& lock) {
    if (batch.jobs.empty() ||
        unlocked(lock, [&] { return workers_[worker].build(*batch.unit, settings_.patience.compiling); })) {
        batch.jobs.clear();
    }
    while (!batch.jobs.empty() && !abandoned_) {
        Job& job = *batch.jobs.front().first;
        batch.jobs.pop_front();
        job.home = worker;
        const Stopwatch clock;
        const Answer answer =
            unlocked(lock, [&] { return workers_[worker].launch("prime", job, {}, settings_.patience); });
        // Part of a launch proves nothing against a kernel, so any other fault is left for the real run to find.
        const auto* fault = std::get_if<WorkerFault>(&answer);
        if (fault != nullptr && fault->certain && !fault->cut_short) {
            job.fault = *fault;
        }
        job.has_hung = fault != nullptr && fault->status == repo::Status::timeout && !fault->cut_short;
        const double ran = fault == nullptr ? std::get<worker::Message>(answer).body.at("seconds").get<double>()
                           : job.fault      ? 0
                                            : clock.seconds();
        report_.run_seconds += ran;
        report_.compile_seconds += clock.seconds() - ran;
    }
}

} // namespace paretune::measure
