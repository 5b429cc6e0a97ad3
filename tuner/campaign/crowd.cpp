#include "tuner/campaign/crowd.hpp"

#include "support/stopwatch.hpp"
#include "tuner/campaign/suggestion.hpp"
#include "tuner/measure/confirmation.hpp"
#include "tuner/measure/interrupt.hpp"
#include "tuner/measure/verdict.hpp"

#include <algorithm>

namespace paretune::campaign {
namespace {

constexpr std::size_t most_checked = 8;
/// Checking may take this share of a turn, and has no use for more than these seconds.
constexpr double checking_share = 0.3;
constexpr double longest_check = 5;

/// Only those that this machine has not voted on, so that later turns work down the ranking.
std::vector<Bindings> solutions_to_check(const Session& session, const repo::Store& store, std::size_t most) {
    const repo::Context& own = session.ledger().contexts().front();
    const std::vector<repo::StoredContext> others =
        store.contexts({.fingerprint = own.fingerprint, .origin = repo::Origin::Kind::pulled});
    Relatives relatives(own.platform);
    std::vector<Bindings> configs;
    for (Suggestion& found :
         suggest_from(store, others, session.subject(), relatives, {4 * most_checked, Kinship::none})) {
        const measure::Entry* known = session.ledger().find(found.solution.config);
        const repo::Result* failure = known == nullptr ? nullptr : known->failure();
        const bool has_voted =
            failure != nullptr ? !failure->is_cut_short()
                               : known != nullptr && known->results.front() && !known->results.front()->trial.empty();
        if (found.solution.ratio > 1 && found.solution.config != session.default_config() && !has_voted &&
            configs.size() < most) {
            configs.push_back(std::move(found.solution.config));
        }
    }
    return configs;
}

std::size_t count_gains(const measure::Ledger& ledger, const Bindings& default_config) {
    const measure::Trial trial = ledger.latest_trial();
    const auto baseline = trial.find(default_config);
    const auto costs = [&](const auto& member) {
        const bool has_run = ledger.find(member.first)->failure() == nullptr;
        return has_run ? costs_by_round(ledger, member.second) : std::vector<double>();
    };
    const std::vector<double> to_beat = baseline == trial.end() ? std::vector<double>() : costs(*baseline);
    return to_beat.size() <= 1 ? 0 : std::ranges::count_if(trial, [&](const auto& member) {
        const std::vector<double> own = costs(member);
        return own.size() > 1 && measure::paired_advantage(own, to_beat, 0.95).low > 1;
    });
}

} // namespace

CrowdTurn take_crowd_turn(Session& session, const repo::Store& pulled, TuningSettings settings,
                          const std::function<void(const Progress&)>& on_progress) {
    const Stopwatch clock;
    double& seconds = *settings.budget.seconds;
    CrowdTurn turn;
    try {
        on_progress(turn.progress);
        session.anchor();
        // Each costs about what the default did, a build and three runs.
        const auto affordable =
            static_cast<std::size_t>(std::min<double>(most_checked, 2 * checking_share * seconds / clock.seconds()));
        const std::vector<Bindings> solutions =
            solutions_to_check(session, pulled, std::max<std::size_t>(affordable, 2));
        if (!solutions.empty()) {
            hold_trial(session.lab(), solutions, std::min(longest_check, checking_share * seconds / 3));
            turn.checked = solutions.size();
            turn.confirmed = count_gains(session.ledger(), session.default_config());
        }
    } catch (const measure::Interrupted&) {
        return turn;
    }
    seconds = std::max(0.0, seconds - clock.seconds());
    turn.progress = tune(session, settings, on_progress);
    return turn;
}

} // namespace paretune::campaign
