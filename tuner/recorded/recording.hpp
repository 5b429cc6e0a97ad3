#pragma once

#include "repo/result.hpp"
#include "tuner/space/definition.hpp"

#include <string>
#include <vector>

namespace paretune::recorded {

struct Metric {
    std::string name;
    /// Why it cannot be used, such as a cell that is no number. Empty if it can.
    std::string fault;
};

/// What one device measured.
struct Recording {
    /// For messages.
    std::string name;
    std::vector<space::Parameter> parameters;
    /// What requirements may read besides the parameters and metrics.
    Bindings sizes;
    std::vector<Metric> metrics;

    struct Row {
        space::Point point;
        /// One for each metric, NaN where it is unknown. Empty for a failure.
        std::vector<double> values;
        /// What a table says beyond that, which only an import needs.
        repo::Status failure = repo::Status::launch_failed;
        std::string measured_at;
    };
    /// Each point once.
    std::vector<Row> rows;
};

} // namespace paretune::recorded
