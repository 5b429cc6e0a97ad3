#include "tuner/cluster/control.hpp"

#include "support/hash.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/search/scale.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::cluster {
namespace {

/// Older runs are forgotten, so that a device that warms up or gets a busy neighbour is followed.
constexpr std::size_t most_runs = 15;

std::string note_of(std::string_view metric) {
    return "control_" + std::string(metric);
}

} // namespace

void Correction::apply(measure::Sample& sample) const {
    for (auto& [metric, value] : sample.metrics) {
        const bool is_time = metric == "wall_time" || metric == "time_with_transfers";
        if (const auto ratio = ratios.find(is_time ? "time" : metric); ratio != ratios.end()) {
            value /= ratio->second;
        }
    }
    sample.undisturbed_time /= time_ratio();
    sample.metrics.insert(notes.begin(), notes.end());
}

Control::Control(const measure::Goal& goal, const Bindings& config)
    : mark_(std::stod("0x" + content_hash(to_text(config)).substr(0, 8))) {
    for (const std::string& metric : goal.needed()) {
        const bool is_objective = std::ranges::count(goal.objectives(), metric, &program::Objective::metric) > 0;
        const bool stays = metric.starts_with("time") || metric.ends_with("_mhz") || metric == "wall_time" ||
                           metric == "build_time" || metric == "max_error";
        if (metric == "energy" || (is_objective && !stays)) {
            metrics_.insert(metric);
        }
    }
}

void Control::add(const measure::Runs& runs, std::size_t workloads) {
    values_.resize(workloads);
    for (std::size_t workload = 0; workload < workloads; ++workload) {
        for (const measure::Sample& sample : runs.samples(workload)) {
            for (const std::string& metric : metrics_) {
                std::vector<double>& values = values_[workload][metric];
                values.push_back(sample.metrics.at(metric));
                if (values.size() > most_runs) {
                    values.erase(values.begin());
                }
            }
        }
    }
}

Yardstick Control::medians() const {
    Yardstick yardstick;
    for (const auto& by_metric : values_) {
        Metrics& figures = yardstick.emplace_back();
        for (const auto& [metric, values] : by_metric) {
            figures[metric] = measure::median(values);
        }
    }
    return yardstick;
}

std::vector<Correction> Control::against(const Yardstick& yardstick) const {
    std::vector<Correction> corrections(values_.size());
    for (std::size_t workload = 0; workload < values_.size(); ++workload) {
        Correction& correction = corrections[workload];
        for (const auto& [metric, values] : values_[workload]) {
            const double there = yardstick[workload].at(metric);
            const double here = measure::median(values);
            const bool differs = there < search::quantile(values, 0.25) || there > search::quantile(values, 0.75);
            correction.ratios[metric] = differs && here * there > 0 ? here / there : 1;
            correction.notes[note_of(metric)] = there;
        }
        correction.notes["control"] = mark_;
        correction.notes["control_ratio"] = correction.time_ratio();
    }
    return corrections;
}

Yardstick Control::stored_in(const measure::Ledger& ledger) const {
    const auto has_notes = [&](const std::optional<repo::Result>& result) {
        const auto is_noted = [&](const std::string& metric) { return result->metrics.contains(note_of(metric)); };
        return result && result->metrics.contains("control") && result->metrics.at("control") == mark_ &&
               std::ranges::all_of(metrics_, is_noted);
    };
    const measure::Entry* latest = nullptr;
    for (const measure::Entry& entry : ledger.entries() | std::views::values) {
        if (std::ranges::all_of(entry.results, has_notes) &&
            (latest == nullptr || entry.results.front()->measured_at > latest->results.front()->measured_at)) {
            latest = &entry;
        }
    }
    Yardstick yardstick(latest == nullptr ? 0 : latest->results.size());
    for (std::size_t workload = 0; workload < yardstick.size(); ++workload) {
        for (const std::string& metric : metrics_) {
            yardstick[workload][metric] = latest->results[workload]->metrics.at(note_of(metric));
        }
    }
    return yardstick;
}

} // namespace paretune::cluster
