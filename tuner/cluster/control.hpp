#pragma once

#include "tuner/measure/ledger.hpp"
#include "tuner/measure/runs.hpp"

// Nominally equal devices differ. So each runs one control configuration now and then, and what it measures in the
// search is divided by how its control compares with a yardstick, which is what the control gives on one of them.

namespace paretune::cluster {

/// The control's figures, by workload.
using Yardstick = std::vector<Metrics>;

/// Brings one station's samples on one workload to the yardstick's scale.
struct Correction {
    /// For each metric, how many times the yardstick's figure the control gives here.
    Metrics ratios;
    /// What is noted in each sample, so that the figures as measured and the yardstick can be found again.
    Metrics notes;

    double time_ratio() const { return ratios.at("time"); }
    void apply(measure::Sample& sample) const;
};

/// The control's latest runs on one station.
class Control {
public:
    /// It follows the time, and any other objective that a device may have its own level of.
    Control(const measure::Goal& goal, const Bindings& config);

    void add(const measure::Runs& runs, std::size_t workloads);

    Yardstick medians() const;

    /// One for each workload. A difference that the control's own noise explains is left alone.
    std::vector<Correction> against(const Yardstick& yardstick) const;

    /// The yardstick by which an earlier campaign with this control corrected the ledger's results; empty if none did.
    Yardstick stored_in(const measure::Ledger& ledger) const;

private:
    std::set<std::string> metrics_{"time"};
    /// Stands for the configuration among a result's metrics.
    double mark_;
    /// By workload and metric, the oldest first.
    std::vector<std::map<std::string, std::vector<double>>> values_;
};

} // namespace paretune::cluster
