#include "tuner/measure/confirmation.hpp"

#include "support/hash.hpp"
#include "tuner/measure/verdict.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::measure {
namespace {

constexpr std::size_t least_rounds = 3;
constexpr std::size_t most_rounds = 200;
constexpr std::size_t most_leaders = 4;
constexpr std::size_t most_from_front = 6;

/// Rounds can be looked at after each one only because stopping asks for more than the verdict does.
constexpr double plain_confidence = 0.995;

struct Contender {
    Runs runs;
    /// The first objective in each round.
    std::vector<double> costs;
    bool is_acceptable = false;
    bool is_racing = true;
    double seconds = 0;
};

/// Returns the seconds to charge for it.
double play_round(const Lab& lab, Contender& contender, bool rebuild) {
    Runs& runs = contender.runs;
    double seconds = 0;
    for (std::size_t run = 0; run < runs_in_a_round(lab.ledger().goal()) && !runs.has_failed(); ++run) {
        const double taken = lab.run_round(runs, runs.rounds() < least_rounds, false, rebuild && run == 0);
        const bool has_loaded_code = runs.rounds() == 1 && !runs.has_failed();
        seconds += has_loaded_code ? std::min(taken, run_seconds(runs.metrics())) : taken;
    }
    contender.seconds += seconds;
    const Entry* known = lab.ledger().find(runs.config());
    contender.is_acceptable = !runs.has_failed() && (known == nullptr || known->is_acceptable);
    const std::vector<repo::Costs> costs =
        runs.has_failed() ? std::vector<repo::Costs>() : costs_of_rounds(lab.ledger(), runs, contender.costs.size());
    contender.is_racing = !costs.empty();
    if (contender.is_racing) {
        contender.costs.push_back(costs.back().front());
    }
    return seconds;
}

/// Retires those that are plainly behind the leader or plainly its equal. Returns whether more rounds are worthwhile.
bool retire_settled(std::vector<Contender>& contenders, double spent, double seconds) {
    Contender* leader = nullptr;
    for (Contender& one : contenders | std::views::filter(&Contender::is_racing)) {
        if (leader == nullptr ||
            (one.is_acceptable == leader->is_acceptable ? paired_advantage(one.costs, leader->costs, 0.5).ratio > 1
                                                        : one.is_acceptable)) {
            leader = &one;
        }
    }
    bool is_open = false;
    for (Contender& one : contenders) {
        if (!one.is_racing || &one == leader) {
            continue;
        }
        const Interval gap = paired_advantage(leader->costs, one.costs, plain_confidence);
        // The gap to the first is the one that is reported, so it is also made precise while that is cheap.
        const bool is_first = &one == &contenders.front();
        const bool is_precise = gap.high / gap.low < 1.04;
        const bool is_dear = one.seconds > seconds / 3;
        one.is_racing = !(is_precise && one.costs.size() >= 10) && (gap.includes_one() || (is_first && !is_dear));
        const bool may_be_real = is_first && gap.includes_one() && gap.ratio > 1.03;
        is_open = is_open || (one.is_racing &&
                              (spent < seconds || (may_be_real && (spent < 3 * seconds || one.costs.size() < 8))));
    }
    return is_open;
}

std::vector<Bindings> choose_finalists(const Ledger& ledger, std::span<const Bindings> guests) {
    std::vector<const Entry*> ranked;
    for (const Entry& entry : ledger.entries() | std::views::values | std::views::filter(&Entry::is_acceptable)) {
        ranked.push_back(&entry);
    }
    std::ranges::stable_sort(ranked, {}, &Entry::best_costs);
    std::vector<Bindings> finalists;
    for (const Entry* entry : ranked | std::views::take(most_leaders)) {
        constexpr double within_noise = 1.25;
        if (repo::advantage(ranked.front()->best_costs[0], entry->best_costs[0]) < within_noise) {
            finalists.push_back(entry->config);
        }
    }
    const Verdict so_far = judge(ledger);
    for (const Entry* entry : {so_far.best, so_far.knee}) {
        if (entry != nullptr) {
            finalists.push_back(entry->config);
        }
    }
    const std::size_t picks = std::min(so_far.front.size(), most_from_front);
    for (std::size_t n = 1; n < picks; ++n) {
        finalists.push_back(so_far.front[n * (so_far.front.size() - 1) / (picks - 1)]->config);
    }
    std::ranges::copy_if(guests, std::back_inserter(finalists),
                         [&](const Bindings& config) { return ledger.find(config)->is_acceptable; });
    return finalists;
}

} // namespace

std::vector<Runs> run_in_rotation(Lab& lab, std::span<const Bindings> configs, double seconds, std::size_t objectives) {
    const bool rebuilds = lab.ledger().goal().rests_on("build_time", objectives);
    lab.bench().prepare(configs, Purpose::comparison, lab.request(0, true, true));
    std::vector<Contender> contenders;
    std::map<std::string, std::size_t> by_identity;
    for (const Bindings& config : configs) {
        if (by_identity.try_emplace(lab.bench().identity(config), contenders.size()).second) {
            contenders.push_back({Runs(config, lab.workloads())});
        }
    }
    double spent = 0;
    for (std::size_t round = 0; round < most_rounds; ++round) {
        for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
            // Reversing every other cycle gives each one different predecessors.
            const std::size_t step = (round / contenders.size()) % 2 == 0 ? turn : contenders.size() - turn;
            if (Contender& next = contenders[(round + step) % contenders.size()]; next.is_racing) {
                spent += play_round(lab, next, rebuilds);
            }
        }
        const bool wants_spread = round < 9 && spent < seconds / 4;
        if (round + 1 >= least_rounds && !wants_spread && !retire_settled(contenders, spent, seconds)) {
            break;
        }
    }
    std::vector<Runs> all;
    for (const Bindings& config : configs) {
        all.push_back(contenders[by_identity.at(lab.bench().identity(config))].runs.on_behalf_of(config));
    }
    return all;
}

bool hold_trial(Lab& lab, std::span<const Bindings> finalists, double seconds) {
    std::vector<Bindings> configs;
    if (const Entry* known = lab.ledger().find(lab.default_config()); known == nullptr || known->failure() == nullptr) {
        configs.push_back(lab.default_config());
    }
    std::ranges::copy_if(finalists, std::back_inserter(configs),
                         [&](const Bindings& config) { return std::ranges::count(configs, config) == 0; });
    const std::vector<Runs> all = run_in_rotation(lab, configs, seconds);
    std::map<std::pair<Bindings, std::size_t>, Metrics> extras;
    for (const Runs& runs : all) {
        for (std::size_t workload = 0; workload < lab.workloads() && !runs.has_failed(); ++workload) {
            extras[{runs.config(), workload}] =
                lab.bench().extra_metrics(runs.config(), workload, lab.request(workload, false, false));
        }
    }
    lab.record(all, {.stage = repo::Stage::confirmation, .trial = unique_id()}, extras);
    return std::ranges::none_of(all, &Runs::has_failed);
}

void confirm_finalists(Lab& lab, double seconds, std::span<const Bindings> guests) {
    // Each failure removes a candidate, so this ends.
    while (!lab.ledger().front().empty() && !hold_trial(lab, choose_finalists(lab.ledger(), guests), seconds)) {
    }
}

} // namespace paretune::measure
