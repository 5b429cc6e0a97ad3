#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/measure/screening.hpp"

namespace paretune::campaign {

struct SessionSettings {
    std::filesystem::path store;
    std::string device;
    std::optional<double> timeout;
    std::optional<double> build_timeout;
    std::optional<std::size_t> workers;
    bool allow_clocks = false;
    measure::Notify on_notice;
};

/// For a bench on this machine.
measure::BenchSettings bench_settings(const Subject& subject, const SessionSettings& settings);

/// The subject's bench on this machine, with its sensors, which takes turns with other campaigns.
std::unique_ptr<measure::Bench> open_here(const Subject& subject, const measure::BenchSettings& settings);

/// A subject made ready to measure: its store, its bench, and a ledger of what the store already holds.
class Session {
public:
    /// Refuses bad input and an unwritable store before anything is built. `subject` must outlive it.
    Session(const Subject& subject, const SessionSettings& settings);

    /// With a bench that is open already, and may be on another machine.
    Session(const Subject& subject, const SessionSettings& settings, std::shared_ptr<measure::Bench> bench);

    /// Goes on with another bench of the same platform.
    void use(std::shared_ptr<measure::Bench> bench);

    const Subject& subject() const { return subject_; }
    const Bindings& default_config() const { return default_config_; }
    const measure::Ledger& ledger() const { return ledger_; }
    measure::Lab& lab() { return lab_; }
    measure::Screening& screening() { return screening_; }

    /// Measures the default, whose output the others must match, and finds out which stored results that leaves
    /// standing. Call it before measuring anything else. Throws RunError if a stated default fails and is needed.
    void anchor();

    /// The entry as a strategy wants it, or nothing if it has to be measured (again).
    std::optional<search::Outcome> reusable(const measure::Entry& entry) const;

    /// Whether this configuration could be reused before `anchor` measured it.
    bool was_stored(const Bindings& config) const { return !anchored_afresh_.contains(config); }

    /// What the store holds for the program in other contexts, the latest first.
    std::vector<std::pair<repo::Context, search::Prior>> priors() const;

private:
    void reload();
    const measure::Entry& measure_anchor(const Bindings& config);
    /// A configuration that matched an earlier reference, and whose result no longer stands.
    std::optional<Bindings> witness() const;

    const Subject& subject_;
    SessionSettings settings_;
    Bindings default_config_;
    repo::Store store_;
    std::shared_ptr<measure::Bench> bench_;
    measure::Ledger ledger_;
    measure::Lab lab_;
    measure::Screening screening_;
    std::vector<repo::History> histories_;
    std::set<Bindings> anchored_afresh_;
};

} // namespace paretune::campaign
