#pragma once

#include "tuner/measure/bench.hpp"

namespace paretune::measure {

/// The runs of one configuration on every workload, as they add up to results.
class Runs {
public:
    Runs(Bindings config, std::size_t workloads) : config_(std::move(config)), samples_(workloads) {}

    const Bindings& config() const { return config_; }
    bool has_failed() const { return fault_.has_value(); }
    /// How often it has run on all the workloads.
    std::size_t rounds() const { return samples_.back().size(); }
    const std::vector<Sample>& samples(std::size_t workload) const { return samples_[workload]; }

    void add(std::size_t workload, RunOutcome outcome);

    /// For a configuration that runs the very same code.
    Runs on_behalf_of(Bindings twin) const;

    /// For each workload, the `summary_of` its runs.
    std::vector<Metrics> metrics() const;

    /// The same, as if every run had been as quick as the quickest might have been without disturbance.
    std::vector<Metrics> undisturbed_metrics() const;

    /// A result for each workload that it ran on, with that workload's index. They are like `pattern` otherwise.
    std::vector<std::pair<std::size_t, repo::Result>> results(const repo::Result& pattern) const;

private:
    Bindings config_;
    std::vector<std::vector<Sample>> samples_;
    std::optional<std::pair<std::size_t, Fault>> fault_;
};

/// The median of each metric, and the statistics of `time`.
Metrics summary_of(std::span<const Sample> runs);

/// How many it takes to tell `time_variation`.
inline constexpr std::size_t runs_for_variation = 5;

/// How long one run with these metrics keeps the machine: a command may report a part of that as its time.
double run_seconds(const Metrics& metrics);
double run_seconds(std::span<const Metrics> by_workload);

/// `metrics` as if each run had taken `time`.
Metrics with_time(Metrics metrics, double time);

} // namespace paretune::measure
