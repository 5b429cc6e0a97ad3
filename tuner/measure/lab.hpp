#pragma once

#include "repo/store.hpp"
#include "tuner/measure/ledger.hpp"
#include "tuner/measure/runs.hpp"

namespace paretune::measure {

/// A bench with its books: what is run here can be committed to the store and the ledger.
class Lab {
public:
    /// `timeout` is the user's deadline for one run, if any.
    Lab(Bench& bench, Ledger& ledger, repo::Store& store, Bindings default_config, std::optional<double> timeout)
        : bench_(&bench), ledger_(ledger), store_(store), default_config_(std::move(default_config)),
          timeout_(timeout) {}

    Bench& bench() const { return *bench_; }
    /// Goes on with another bench of the same platform.
    void use(Bench& bench) { bench_ = &bench; }
    const Ledger& ledger() const { return ledger_; }
    const Bindings& default_config() const { return default_config_; }
    std::size_t workloads() const { return ledger_.contexts().size(); }

    /// The deadline for one run: the user's, or else 30 times what the default takes and at least 10 s.
    double timeout() const;

    /// With `may_cut_short`, it names the time to beat if time is all that counts.
    RunRequest request(std::size_t workload, bool verify, bool may_cut_short) const;

    /// One run on each workload, up to the first failure. Returns the seconds that this took. See `RunRequest`.
    double run_round(Runs& runs, bool verify, bool may_cut_short, bool rebuild = false) const;

    /// Commits the results of all of `runs` together. They are like `pattern`, and have the metrics in `extras` too.
    /// Returns them by workload.
    std::vector<std::vector<repo::Result>>
    record(std::span<const Runs> runs, const repo::Result& pattern,
           const std::map<std::pair<Bindings, std::size_t>, Metrics>& extras = {});

private:
    Bench* bench_;
    Ledger& ledger_;
    repo::Store& store_;
    Bindings default_config_;
    std::optional<double> timeout_;
};

} // namespace paretune::measure
