#include "tuner/measure/verdict.hpp"

#include <algorithm>

namespace paretune::measure {
namespace {

struct Member {
    const Entry* entry;
    std::vector<double> costs;
    bool is_baseline;
    bool may_win;
};

bool may_win(const Entry& entry, const Ledger& ledger, const Trial& trial) {
    const std::vector<const Entry*>& front = ledger.front();
    if (ledger.goal().objectives().size() == 1 || std::ranges::count(front, &entry) > 0) {
        return entry.is_acceptable;
    }
    // A trial that met a busier machine leaves the front to others, whose luck was never put to the test.
    const auto beats_its_best = [&](const Entry* other) { return repo::covers(*other->costs, entry.best_costs); };
    return entry.is_acceptable && !trial.contains(front.front()->config) && std::ranges::none_of(front, beats_its_best);
}

std::vector<Member> members_of(const Ledger& ledger) {
    const Trial trial = ledger.latest_trial();
    std::vector<Member> members;
    for (const auto& [config, results] : trial) {
        const Entry* entry = ledger.find(config);
        std::vector<double> costs = costs_by_round(ledger, results);
        if (costs.size() > 1 && entry->costs) {
            members.push_back({entry, std::move(costs), results.front().baseline, may_win(*entry, ledger, trial)});
        }
    }
    return members;
}

/// The member that may win and did best; none if a configuration outside the trial looks better than all of them.
const Member* leader_of(const std::vector<Member>& members, const Entry& overall_best) {
    const Member* leader = nullptr;
    bool is_outdone = true;
    for (const Member& member : members) {
        is_outdone =
            is_outdone && (!member.entry->is_acceptable || overall_best.costs->front() < member.entry->best_costs[0]);
        if (member.may_win && (leader == nullptr || paired_advantage(member.costs, leader->costs, 0.5).ratio > 1)) {
            leader = &member;
        }
    }
    return is_outdone ? nullptr : leader;
}

/// Whether `config` is `other` with some flags, which are text, given their value in `plain`.
bool is_pruned_from(const Bindings& config, const Bindings& other, const Bindings& plain) {
    return config != other && std::ranges::all_of(config, [&](const auto& setting) {
               const auto& [name, value] = setting;
               return value == other.at(name) || (value == plain.at(name) && !to_number(value));
           });
}

} // namespace

Verdict judge(const Ledger& ledger) {
    Verdict verdict;
    if (ledger.front().empty()) {
        return verdict;
    }
    verdict.best = ledger.front().front();
    if (ledger.goal().objectives().size() > 1) {
        verdict.front = ledger.front();
        std::vector<repo::Costs> costs;
        std::ranges::transform(verdict.front, std::back_inserter(costs), [](const Entry* one) { return *one->costs; });
        verdict.knee = verdict.front[repo::knee(costs)];
    }
    const std::vector<Member> members = members_of(ledger);
    const Member* winner = leader_of(members, *verdict.best);
    if (winner == nullptr) {
        return verdict;
    }
    const auto against = [&](const Member& rival) {
        return paired_advantage(winner->costs, rival.costs, confidence_among(members.size()));
    };
    if (const auto baseline = std::ranges::find_if(members, &Member::is_baseline); baseline != members.end()) {
        const auto stands_for_winner = [&](const Member& member) {
            const auto is_its_source = [&](const Member& other) {
                return is_pruned_from(member.entry->config, other.entry->config, baseline->entry->config);
            };
            return member.may_win && against(member).low <= 1 && std::ranges::any_of(members, is_its_source) &&
                   paired_advantage(member.costs, baseline->costs, confidence_among(members.size())).low > 1;
        };
        if (baseline->may_win && against(*baseline).low <= 1) {
            winner = &*baseline;
        } else if (const auto pruned = std::ranges::find_if(members, stands_for_winner); pruned != members.end()) {
            winner = &*pruned;
        }
        verdict.baseline = baseline->entry;
        verdict.speedup = against(*baseline);
    }
    verdict.best = winner->entry;
    verdict.is_confirmed = true;
    verdict.rounds = winner->costs.size();
    for (const Member& member : members) {
        if (&member != winner && member.entry->is_acceptable && against(member).low <= 1) {
            verdict.tied.push_back(member.entry);
        }
    }
    return verdict;
}

} // namespace paretune::measure
