#pragma once

#include "repo/front.hpp"
#include "tuner/program/program.hpp"

#include <set>

namespace paretune::measure {

/// What makes one configuration better than another: the objectives, the requirements and the derived metrics.
class Goal {
public:
    /// `objectives`, if any, replace the program's. Each of `requirements` is added to the program's, and replaces
    /// one that bounds the same metrics. Throws InputError.
    Goal(const program::Program& program, std::vector<program::Objective> objectives,
         std::span<const std::string> requirements);

    const std::vector<program::Objective>& objectives() const { return objectives_; }
    const std::vector<expression::Expression>& requirements() const { return requirements_; }

    /// The objectives, then the other metrics that the requirements read.
    const std::vector<std::string>& watched() const { return watched_; }

    /// The measured metrics from which the watched ones follow.
    const std::set<std::string, std::less<>>& needed() const { return needed_; }

    /// Whether any of the first `count` objectives follows from this measured metric.
    bool rests_on(std::string_view metric, std::size_t count) const;

    /// Whether nothing counts but being quick, so that a slow run need not be finished.
    bool is_time_alone() const { return objectives_ == std::vector<program::Objective>{{"time"}}; }

    /// Adds the derived metrics that can be computed.
    Metrics derive(Metrics metrics, const Bindings& config, const Bindings& sizes) const;

    /// False too if a requirement cannot be evaluated.
    bool accepts(const Metrics& metrics, const Bindings& config, const Bindings& sizes) const;

    /// Nothing if an objective is missing.
    std::optional<repo::Costs> costs(const Metrics& metrics) const;

private:
    std::vector<program::DerivedMetric> derived_;
    std::vector<program::Objective> objectives_;
    std::vector<expression::Expression> requirements_;
    std::vector<std::string> watched_;
    std::set<std::string, std::less<>> needed_;
    /// The same for each objective alone.
    std::vector<std::set<std::string, std::less<>>> needed_by_objective_;
};

/// One figure for several workloads: the geometric mean of each metric that all have, or the plain mean where a value
/// is not positive. Of `max_error`, the largest.
Metrics combine(std::span<const Metrics> by_workload);

} // namespace paretune::measure
