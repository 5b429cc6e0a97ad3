#pragma once

#include "support/stopwatch.hpp"
#include "tuner/cluster/remote_bench.hpp"

namespace paretune::cluster {

/// One station as part of a search.
struct Member {
    Member(std::shared_ptr<RemoteBench> its_bench, campaign::Session& session);
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;

    void build_control(const Bindings& config);

    /// The first time, this also gives the station the outputs that it is to verify against. Throws Lost if it fails.
    void run_control(const Bindings& config);

    /// Whether the control can run again within its share of the time.
    bool is_control_due() const;

    std::shared_ptr<RemoteBench> bench;
    measure::Lab lab;
    measure::Screening screening;
    /// Nothing until it has run.
    std::optional<Control> control;
    /// What it was given and has not finished.
    std::vector<space::Point> batch;
    /// Some thread is using its bench.
    bool is_busy = false;
    /// Set by another thread than its own that found it gone.
    std::optional<Lost> loss;

private:
    void adopt_default_outputs();

    /// Since it first ran the control: the time in all, and what later runs of that have taken.
    Stopwatch age_;
    double control_seconds_ = 0;
    double round_seconds_ = 0;
};

} // namespace paretune::cluster
