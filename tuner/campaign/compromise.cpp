#include "tuner/campaign/compromise.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace paretune::campaign {
namespace {

using measure::Entry;

double cost_of(const Entry* entry) {
    return entry->costs->front();
}

double root(double value, std::size_t degree) {
    return std::pow(value, 1 / static_cast<double>(degree));
}

std::optional<measure::Interval> mean_speedup(Ledgers ledgers, std::span<const measure::Trial> trials,
                                              const Bindings& config, const Bindings& rival) {
    measure::Interval mean;
    for (std::size_t device = 0; device < ledgers.size(); ++device) {
        const measure::Trial& trial = trials[device];
        if (!trial.contains(rival)) {
            return std::nullopt;
        }
        const std::vector<double> ours = costs_by_round(*ledgers[device], trial.at(config));
        const std::vector<double> theirs = costs_by_round(*ledgers[device], trial.at(rival));
        if (std::min(ours.size(), theirs.size()) < 2) {
            return std::nullopt;
        }
        const measure::Interval one = measure::paired_advantage(ours, theirs, measure::confidence_among(trial.size()));
        mean = {mean.ratio * root(one.ratio, ledgers.size()), mean.low * root(one.low, ledgers.size()),
                mean.high * root(one.high, ledgers.size())};
    }
    return mean;
}

} // namespace

std::vector<Compromise> compromises(Ledgers ledgers) {
    std::vector<const Entry*> winners;
    std::ranges::transform(ledgers, std::back_inserter(winners), [](auto* ledger) { return judge(*ledger).best; });
    std::vector<Compromise> all;
    for (const Bindings& config : ledgers.front()->entries() | std::views::keys) {
        Compromise one{config};
        for (std::size_t device = 0; device < ledgers.size(); ++device) {
            if (const Entry* entry = ledgers[device]->find(config); entry != nullptr && entry->is_acceptable) {
                one.lags.push_back(repo::advantage(cost_of(winners[device]), cost_of(entry)));
                one.mean_lag *= root(one.lags.back(), ledgers.size());
            }
        }
        if (one.lags.size() == ledgers.size()) {
            all.push_back(std::move(one));
        }
    }
    std::ranges::stable_sort(all, {}, &Compromise::mean_lag);
    return all;
}

std::vector<Bindings> leaders(Ledgers ledgers, std::size_t each) {
    std::multimap<std::size_t, Bindings> by_place;
    for (const measure::Ledger* ledger : ledgers) {
        std::vector<const Entry*> ranked;
        for (const Entry& entry : ledger->entries() | std::views::values | std::views::filter(&Entry::is_acceptable)) {
            ranked.push_back(&entry);
        }
        std::ranges::stable_sort(ranked, {}, cost_of);
        for (std::size_t place = 0; place < std::min(each, ranked.size()); ++place) {
            by_place.emplace(place, ranked[place]->config);
        }
    }
    const auto configs = by_place | std::views::values;
    return {configs.begin(), configs.end()};
}

std::optional<OverallVerdict> judge_overall(Ledgers ledgers, const Bindings& default_config) {
    const std::vector<Compromise> all = compromises(ledgers);
    if (all.empty()) {
        return std::nullopt;
    }
    std::vector<measure::Trial> trials;
    std::ranges::transform(ledgers, std::back_inserter(trials), &measure::Ledger::latest_trial);
    const auto confirmed = std::ranges::find_if(all, [&](const Compromise& one) {
        return std::ranges::all_of(trials, [&](const measure::Trial& trial) { return trial.contains(one.config); });
    });
    if (confirmed == all.end()) {
        return OverallVerdict{all.front()};
    }
    OverallVerdict verdict{*confirmed, true, mean_speedup(ledgers, trials, confirmed->config, default_config)};
    // As on one device, the default stays unless it is beaten.
    const auto standard = std::ranges::find(all, default_config, &Compromise::config);
    if (standard != all.end() && verdict.speedup && verdict.speedup->low <= 1) {
        verdict = {*standard, true, measure::Interval()};
    }
    return verdict;
}

} // namespace paretune::campaign
