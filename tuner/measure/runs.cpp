#include "tuner/measure/runs.hpp"

#include "tuner/measure/statistics.hpp"

#include <algorithm>
#include <chrono>

namespace paretune::measure {
namespace {

repo::Samples by_metric(std::span<const Sample> runs) {
    repo::Samples samples;
    for (const Sample& run : runs) {
        for (const auto& [metric, value] : run.metrics) {
            samples[metric].push_back(value);
        }
    }
    return samples;
}

Metrics summarise(const repo::Samples& samples) {
    Metrics metrics;
    for (const auto& [metric, values] : samples) {
        metrics[metric] = metric == "max_error" ? std::ranges::max(values) : median(values);
    }
    const std::vector<double>& times = samples.at("time");
    metrics["time_min"] = std::ranges::min(times);
    metrics["time_expected"] = density_peak(times);
    metrics["time_variation"] = variation(times);
    return metrics;
}

} // namespace

Metrics summary_of(std::span<const Sample> runs) {
    return summarise(by_metric(runs));
}

double run_seconds(const Metrics& metrics) {
    return metrics.at(metrics.contains("wall_time") ? "wall_time" : "time");
}

double run_seconds(std::span<const Metrics> by_workload) {
    double seconds = 0;
    for (const Metrics& metrics : by_workload) {
        seconds += run_seconds(metrics);
    }
    return seconds;
}

Metrics with_time(Metrics metrics, double time) {
    metrics["time"] = metrics["time_min"] = metrics["time_expected"] = time;
    return metrics;
}

void Runs::add(std::size_t workload, RunOutcome outcome) {
    if (auto* sample = std::get_if<Sample>(&outcome)) {
        samples_[workload].push_back(std::move(*sample));
    } else {
        fault_.emplace(workload, std::get<Fault>(std::move(outcome)));
    }
}

Runs Runs::on_behalf_of(Bindings twin) const {
    Runs copy = *this;
    copy.config_ = std::move(twin);
    return copy;
}

std::vector<Metrics> Runs::metrics() const {
    std::vector<Metrics> metrics;
    std::ranges::transform(samples_, std::back_inserter(metrics), summary_of);
    return metrics;
}

std::vector<Metrics> Runs::undisturbed_metrics() const {
    std::vector<Metrics> all = metrics();
    for (std::size_t workload = 0; workload < all.size(); ++workload) {
        const double least = std::ranges::min(samples_[workload], {}, &Sample::undisturbed_time).undisturbed_time;
        all[workload] = with_time(all[workload], std::max(least, 1e-9));
    }
    return all;
}

std::vector<std::pair<std::size_t, repo::Result>> Runs::results(const repo::Result& pattern) const {
    using namespace std::chrono;
    std::vector<std::pair<std::size_t, repo::Result>> results;
    for (std::size_t workload = 0; workload < samples_.size(); ++workload) {
        const std::vector<Sample>& runs = samples_[workload];
        repo::Result result = pattern;
        result.config = config_;
        result.measured_at = duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
        if (fault_ && fault_->first == workload) {
            const Fault& fault = fault_->second;
            result.status = fault.status;
            result.reason = fault.reason;
            result.deadline = fault.deadline;
            result.stopped_early = fault.cut_short;
            result.reference = fault.reference;
            result.verified = fault.status == repo::Status::wrong;
        } else if (!runs.empty()) {
            result.samples = by_metric(runs);
            result.metrics = summarise(result.samples);
            // The metric alone says all about one that never varies.
            std::erase_if(result.samples, [](const auto& series) {
                return series.first != "time" && std::ranges::min(series.second) == std::ranges::max(series.second);
            });
            result.verified = runs.front().verified;
            result.reference = runs.front().reference;
        } else {
            continue;
        }
        results.emplace_back(workload, std::move(result));
    }
    return results;
}

} // namespace paretune::measure
