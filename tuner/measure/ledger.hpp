#pragma once

#include "repo/result.hpp"
#include "tuner/measure/goal.hpp"
#include "tuner/search/strategy.hpp"

#include <limits>

namespace paretune::measure {

/// What is known of one configuration over all the workloads.
struct Entry {
    Bindings config;
    /// The standing result for each workload, with today's derived metrics.
    std::vector<std::optional<repo::Result>> results;
    /// Combined over the workloads, if it succeeded on all.
    Metrics metrics;
    /// If it succeeded on all, and has every objective.
    std::optional<repo::Costs> costs;
    /// The lowest that each cost has been, since a later measurement may have met a busier machine.
    repo::Costs best_costs;
    /// It has costs, and meets the requirements on every workload.
    bool is_acceptable = false;
    /// How many results it has had on the first workload.
    std::size_t looks = 0;
    std::int64_t first_measured_at = std::numeric_limits<std::int64_t>::max();

    /// The first result that is a failure, if any.
    const repo::Result* failure() const;
};

/// The configurations that ran in the same rotated rounds, each with one result for each workload.
using Trial = std::map<Bindings, std::vector<repo::Result>>;

/// The results of one program on one device, judged by one goal.
class Ledger {
public:
    /// One context for each workload.
    Ledger(const Goal& goal, std::vector<repo::Context> contexts) : goal_(&goal), contexts_(std::move(contexts)) {}

    const Goal& goal() const { return *goal_; }
    const std::vector<repo::Context>& contexts() const { return contexts_; }

    /// Starts afresh from those of `histories` that are in its contexts, keeping the configurations in `space`.
    void load(std::span<const repo::History> histories, const space::Space& space);

    const Entry& add(std::size_t workload, repo::Result result);

    const std::map<Bindings, Entry>& entries() const { return entries_; }
    const Entry* find(const Bindings& config) const;

    /// The acceptable entries that no other beats, best first on the first objective.
    const std::vector<const Entry*>& front() const;

    /// See `repo::lag`.
    double lag(const repo::Costs& costs) const;

    /// The latest trial that covers all the workloads; empty if there is none.
    Trial latest_trial() const;

    /// The costs of a configuration that has these measured metrics on each workload.
    std::optional<repo::Costs> costs_of(const Bindings& config, std::vector<Metrics> measured) const;

    /// The entry as a strategy wants it; nothing if a workload or a watched metric has yet to be measured.
    std::optional<search::Outcome> outcome(const Entry& entry) const;

private:
    void assess(Entry& entry) const;

    const Goal* goal_;
    std::vector<repo::Context> contexts_;
    std::map<Bindings, Entry> entries_;
    std::map<std::string, Trial> trials_;
    /// The entries that may be on the front. Only when one on it changes must all be looked at again.
    mutable std::vector<const Entry*> front_;
    mutable enum class Staleness { none, additions, everything } staleness_ = Staleness::none;
};

} // namespace paretune::measure
