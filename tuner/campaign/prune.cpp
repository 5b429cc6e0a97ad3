#include "tuner/campaign/prune.hpp"

#include "tuner/campaign/prune_groups.hpp"
#include "tuner/measure/confirmation.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <sstream>

namespace paretune::campaign {
namespace {

using measure::Interval;
using measure::Lab;
using measure::Runs;

constexpr double confidence = 0.95;

/// Gives what is left of a configuration once the flags are gone that a test can do without.
using Remover = std::function<Bindings(const std::function<bool(const Bindings&)>&)>;

std::optional<repo::Result> failure_of(const Runs& runs) {
    return runs.has_failed() ? std::optional(runs.results({}).back().second) : std::nullopt;
}

Runs run_once(Lab& lab, const Bindings& config) {
    lab.bench().prepare(std::span(&config, 1), measure::Purpose::comparison, lab.request(0, true, false));
    Runs runs(config, lab.workloads());
    lab.run_round(runs, true, false);
    return runs;
}

/// What stays the same in a message when other flags go: not the numbers, paths and options.
std::vector<std::string> gist(const repo::Result& failure) {
    if (failure.status == repo::Status::wrong) {
        return {};
    }
    std::istringstream text(failure.reason);
    std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
    std::erase_if(words, [](const std::string& word) { return word.find_first_of("0123456789/-") != word.npos; });
    return words;
}

Pruning shrink_failure(Lab& lab, Runs runs, const Remover& remove) {
    const repo::Result first = failure_of(runs).value();
    Pruning pruning;
    pruning.config = remove([&](const Bindings& candidate) {
        Runs again = run_once(lab, candidate);
        const std::optional<repo::Result> failure = failure_of(again);
        const bool is_same = failure && failure->status == first.status && gist(*failure) == gist(first);
        if (is_same) {
            runs = std::move(again);
        }
        return is_same;
    });
    lab.record(std::span(&runs, 1), {.stage = repo::Stage::manual});
    const repo::Result* const stored = lab.ledger().find(pruning.config)->failure();
    pruning.failure = stored == nullptr ? failure_of(runs) : *stored;
    return pruning;
}

/// One configuration against another, over as many sittings of rotated rounds as it takes.
class Duel {
public:
    Duel(Lab& lab, const Bindings& holder, const Bindings& challenger) : lab_(lab), configs_{holder, challenger} {}

    /// Returns false if the challenger fails, or misses a requirement that the holder meets.
    bool sit(double seconds) {
        const std::vector<Runs> runs =
            run_in_rotation(lab_, configs_, seconds, lab_.ledger().goal().objectives().size());
        if (const std::optional<repo::Result> failure = failure_of(runs[0])) {
            throw RunError("the configuration ran at first, but then failed ({}: {}), so it cannot be pruned",
                           name_of(failure->status), failure->reason);
        }
        if (runs[1].has_failed() || (is_acceptable(runs[0]) && !is_acceptable(runs[1]))) {
            return false;
        }
        const std::vector<repo::Costs> held = costs_of_rounds(lab_.ledger(), runs[0]);
        const std::vector<repo::Costs> challenged = costs_of_rounds(lab_.ledger(), runs[1]);
        for (std::size_t round = 0; round < std::min(held.size(), challenged.size()); ++round) {
            rounds_.push_back({held[round], challenged[round]});
        }
        return !held.empty() && !challenged.empty();
    }

    /// How many times better the holder is.
    Interval lead(std::size_t objective) const {
        std::array<std::vector<double>, 2> costs;
        for (const auto& round : rounds_) {
            costs[0].push_back(round[0][objective]);
            costs[1].push_back(round[1][objective]);
        }
        return measure::paired_advantage(costs[0], costs[1], confidence);
    }

    bool leads_anywhere(const auto& counts_as_lead) const {
        return std::ranges::any_of(std::views::iota(std::size_t{0}, rounds_.front()[0].size()),
                                   [&](std::size_t objective) { return counts_as_lead(lead(objective)); });
    }

private:
    bool is_acceptable(const Runs& runs) const {
        const measure::Goal& goal = lab_.ledger().goal();
        std::size_t workload = 0;
        return std::ranges::all_of(runs.metrics(), [&](const Metrics& metrics) {
            const Bindings& sizes = lab_.ledger().contexts()[workload++].sizes;
            return goal.accepts(goal.derive(metrics, runs.config(), sizes), runs.config(), sizes);
        });
    }

    Lab& lab_;
    std::array<Bindings, 2> configs_;
    std::vector<std::array<repo::Costs, 2>> rounds_;
};

/// A loss that may be real gets further sittings. If noise still hides it, only a large one counts.
bool is_no_worse(Duel duel, double seconds) {
    constexpr int most_sittings = 3;
    for (int sitting = 0; sitting < most_sittings; ++sitting) {
        if (!duel.sit(seconds) || duel.leads_anywhere([](const Interval& lead) { return lead.low > 1.02; })) {
            return false;
        }
        if (!duel.leads_anywhere([](const Interval& lead) { return lead.ratio > 1.015 || lead.low > 1; })) {
            return true;
        }
    }
    return !duel.leads_anywhere([](const Interval& lead) { return lead.low > 1 || lead.ratio > 1.1; });
}

std::vector<FlagEffect> measure_effects(Lab& lab, const space::Space& space, const Bindings& config, double seconds) {
    std::vector<FlagEffect> effects;
    for (const std::string& flag : flags_set(space, config, lab.default_config())) {
        Bindings without = config;
        without[flag] = lab.default_config().at(flag);
        Duel duel(lab, config, without);
        const bool can_go = space.find(without) && duel.sit(seconds);
        effects.push_back({flag, can_go ? std::optional(duel.lead(0)) : std::nullopt});
    }
    std::ranges::sort(effects, std::greater(),
                      [](const FlagEffect& effect) { return effect.gain ? effect.gain->ratio : 0; });
    return effects;
}

Pruning drop_idle_flags(Lab& lab, const space::Space& space, const Runs& unpruned, const Remover& remove) {
    const double seconds = std::max(0.7, 12 * measure::run_seconds(unpruned.metrics()));
    // By the bench's identity: whether that code is as good as the unpruned one.
    std::map<std::string, bool> verdicts = {{lab.bench().identity(unpruned.config()), true}};
    Pruning pruning;
    pruning.config = remove([&](const Bindings& candidate) {
        lab.bench().prepare(std::array{unpruned.config(), candidate}, measure::Purpose::comparison,
                            lab.request(0, true, false));
        const auto [verdict, is_new] = verdicts.try_emplace(lab.bench().identity(candidate));
        if (is_new) {
            verdict->second = is_no_worse({lab, unpruned.config(), candidate}, seconds);
        }
        return verdict->second;
    });
    pruning.effects = measure_effects(lab, space, pruning.config, 2 * seconds);
    // With the best so far in the trial, no figure from an earlier one can overrule its verdict.
    std::vector<Bindings> finalists = {pruning.config, unpruned.config()};
    if (!lab.ledger().front().empty()) {
        finalists.push_back(lab.ledger().front().front()->config);
    }
    hold_trial(lab, finalists, 4 * seconds);
    if (const repo::Result* failure = lab.ledger().find(pruning.config)->failure()) {
        pruning.failure = *failure;
    }
    return pruning;
}

} // namespace

Pruning prune(Lab& lab, const space::Space& space, const Bindings& config,
              const std::function<void(std::size_t)>& on_try) {
    const auto count = [&](const Bindings& set) { return flags_set(space, set, lab.default_config()).size(); };
    std::size_t tried = 0;
    const Remover remove = [&](const auto& will_do) {
        return remove_flags(space, config, lab.default_config(), [&](const Bindings& candidate) {
            ++tried;
            on_try(count(candidate));
            return will_do(candidate);
        });
    };
    const Runs runs = run_once(lab, config);
    Pruning pruning = runs.has_failed() ? shrink_failure(lab, runs, remove) : drop_idle_flags(lab, space, runs, remove);
    pruning.flags_given = count(config);
    pruning.flags_left = count(pruning.config);
    pruning.tried = tried;
    return pruning;
}

measure::Verdict judge_pruned(const Bindings& config, const Lab& lab, measure::Ledger& ledger) {
    measure::Trial trial = lab.ledger().latest_trial();
    std::erase_if(trial, [&](auto& member) { return member.first != config && member.first != lab.default_config(); });
    for (const std::vector<repo::Result>& results : trial | std::views::values) {
        for (std::size_t workload = 0; workload < results.size(); ++workload) {
            ledger.add(workload, results[workload]);
        }
    }
    const measure::Entry* const pruned = ledger.find(config);
    if (pruned == nullptr || !pruned->is_acceptable) {
        return {};
    }
    // The pruned configuration is the answer even where the default would win, as on the first of two objectives.
    measure::Verdict verdict = judge(ledger);
    const std::vector<double> costs = costs_by_round(ledger, trial.at(config));
    verdict.best = pruned;
    verdict.rounds = costs.size();
    verdict.tied.clear();
    if (verdict.baseline != nullptr) {
        verdict.speedup =
            measure::paired_advantage(costs, costs_by_round(ledger, trial.at(lab.default_config())), confidence);
        if (verdict.baseline != pruned && verdict.speedup->includes_one()) {
            verdict.tied = {verdict.baseline};
        }
    }
    return verdict;
}

} // namespace paretune::campaign
