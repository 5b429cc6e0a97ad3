#include "tuner/measure/ledger.hpp"

#include "repo/standing.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::measure {
namespace {

std::vector<repo::Costs> all_costs(std::span<const Entry* const> entries) {
    std::vector<repo::Costs> costs;
    std::ranges::transform(entries, std::back_inserter(costs), [](const Entry* entry) { return *entry->costs; });
    return costs;
}

} // namespace

const repo::Result* Entry::failure() const {
    const auto found = std::ranges::find_if(results, [](auto& one) { return one && one->status != repo::Status::ok; });
    return found == results.end() ? nullptr : &**found;
}

void Ledger::load(std::span<const repo::History> histories, const space::Space& space) {
    entries_.clear();
    trials_.clear();
    front_.clear();
    staleness_ = Staleness::everything;
    for (std::size_t workload = 0; workload < contexts_.size(); ++workload) {
        for (const repo::History& history : histories) {
            if (!history.context.same_as(contexts_[workload])) {
                continue;
            }
            for (const repo::Result* result : repo::trusted_results(history.results)) {
                if (space.find(result->config)) {
                    add(workload, *result);
                }
            }
        }
    }
}

const Entry& Ledger::add(std::size_t workload, repo::Result result) {
    Entry& entry = entries_[result.config];
    entry.config = result.config;
    entry.results.resize(contexts_.size());
    entry.first_measured_at = std::min(entry.first_measured_at, result.measured_at);
    entry.looks += workload == 0 ? 1 : 0;
    if (result.status == repo::Status::ok) {
        result.metrics = goal_->derive(std::move(result.metrics), result.config, contexts_[workload].sizes);
        if (!result.trial.empty()) {
            std::vector<repo::Result>& by_workload = trials_[result.trial][result.config];
            by_workload.resize(contexts_.size());
            by_workload[workload] = result;
        }
    }
    std::optional<repo::Result>& standing = entry.results[workload];
    if (standing && !repo::supersedes(result, *standing)) {
        return entry;
    }
    standing = std::move(result);
    const bool was_acceptable = entry.is_acceptable;
    assess(entry);
    if (was_acceptable && std::ranges::count(front_, &entry) > 0) {
        staleness_ = Staleness::everything;
    } else if (entry.is_acceptable && staleness_ != Staleness::everything) {
        front_.push_back(&entry);
        staleness_ = Staleness::additions;
    }
    return entry;
}

void Ledger::assess(Entry& entry) const {
    entry.metrics.clear();
    entry.costs.reset();
    entry.is_acceptable = false;
    std::vector<Metrics> by_workload;
    bool accepted = true;
    for (const std::optional<repo::Result>& result : entry.results) {
        if (!result || result->status != repo::Status::ok) {
            return;
        }
        accepted = accepted && goal_->accepts(result->metrics, entry.config, contexts_[by_workload.size()].sizes);
        by_workload.push_back(result->metrics);
    }
    entry.metrics = combine(by_workload);
    entry.costs = goal_->costs(entry.metrics);
    if (entry.costs) {
        entry.is_acceptable = accepted;
        entry.best_costs.resize(entry.costs->size(), std::numeric_limits<double>::infinity());
        std::ranges::transform(entry.best_costs, *entry.costs, entry.best_costs.begin(), std::ranges::min);
    }
}

const Entry* Ledger::find(const Bindings& config) const {
    const auto found = entries_.find(config);
    return found == entries_.end() ? nullptr : &found->second;
}

const std::vector<const Entry*>& Ledger::front() const {
    if (staleness_ == Staleness::everything) {
        front_.clear();
        for (const Entry& entry : entries_ | std::views::values | std::views::filter(&Entry::is_acceptable)) {
            front_.push_back(&entry);
        }
    }
    if (std::exchange(staleness_, Staleness::none) != Staleness::none) {
        const std::vector<const Entry*> candidates = std::exchange(front_, {});
        for (const std::size_t index : repo::pareto_front(all_costs(candidates))) {
            front_.push_back(candidates[index]);
        }
    }
    return front_;
}

double Ledger::lag(const repo::Costs& costs) const {
    return repo::lag(costs, all_costs(front()));
}

Trial Ledger::latest_trial() const {
    Trial latest;
    const auto when = [](const Trial& trial) { return trial.empty() ? 0 : trial.begin()->second.front().measured_at; };
    for (Trial trial : trials_ | std::views::values) {
        std::erase_if(trial, [](const auto& member) {
            return std::ranges::any_of(member.second, [](const repo::Result& result) { return result.trial.empty(); });
        });
        if (when(trial) > when(latest)) {
            latest = std::move(trial);
        }
    }
    return latest;
}

std::optional<repo::Costs> Ledger::costs_of(const Bindings& config, std::vector<Metrics> measured) const {
    for (std::size_t workload = 0; workload < measured.size(); ++workload) {
        measured[workload] = goal_->derive(std::move(measured[workload]), config, contexts_[workload].sizes);
    }
    return goal_->costs(combine(measured));
}

std::optional<search::Outcome> Ledger::outcome(const Entry& entry) const {
    using OutcomeKind = search::Outcome::Kind;
    if (const repo::Result* failure = entry.failure()) {
        if (!failure->is_cut_short()) {
            return search::Outcome{OutcomeKind::failed};
        }
        return goal_->is_time_alone() ? std::optional(search::Outcome{OutcomeKind::cut_short, {failure->deadline}})
                                      : std::nullopt;
    }
    const auto is_measured = [&](const std::string& metric) { return entry.metrics.contains(metric); };
    if (entry.metrics.empty() || !std::ranges::all_of(goal_->needed(), is_measured)) {
        return std::nullopt;
    }
    search::Outcome outcome{OutcomeKind::measured};
    for (const std::string& metric : goal_->watched()) {
        if (!is_measured(metric)) {
            return search::Outcome{OutcomeKind::failed};
        }
        outcome.values.push_back(entry.metrics.at(metric));
    }
    return outcome;
}

} // namespace paretune::measure
