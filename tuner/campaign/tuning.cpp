#include "tuner/campaign/tuning.hpp"

#include "support/stopwatch.hpp"
#include "tuner/campaign/compromise.hpp"
#include "tuner/campaign/crew.hpp"
#include "tuner/campaign/informed_strategy.hpp"
#include "tuner/measure/confirmation.hpp"
#include "tuner/measure/interrupt.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

using measure::Entry;

/// The shares of the search's time that go to what follows it, and their least seconds.
constexpr double second_look_share = 0.03;
constexpr double confirmation_share = 0.06;
constexpr double least_second_look = 0.1;
constexpr double least_confirmation = 0.4;
/// In a short campaign, this gives every configuration a second run at little cost.
constexpr double for_single_runs = 0.75;

/// With unlike devices, each tries this many of every other's best, within a share of its budget and of its time.
constexpr std::size_t leaders_exchanged = 3;
constexpr std::size_t most_set_aside = 6;
constexpr double exchange_share = 0.05;
constexpr std::size_t compromises_confirmed = 2;

/// Past this many, all failing to build in the same way, the source is at fault and not the values.
constexpr std::size_t hopeless_builds = 64;

/// A strategy calls this thousands of times for one choice, so it binds only the parameters that the bounds read.
auto requirement_test(const Subject& subject) {
    std::vector<std::size_t> read;
    for (std::size_t n = 0; n < subject.space.parameters().size(); ++n) {
        const auto reads_it = [&](const expression::Expression& requirement) {
            return std::ranges::count(requirement.variables(), subject.space.parameters()[n].name) > 0;
        };
        if (std::ranges::any_of(subject.goal.requirements(), reads_it)) {
            read.push_back(n);
        }
    }
    return [&subject, read](const space::Point& point, std::span<const double> values) {
        Metrics metrics;
        for (std::size_t n = 0; n < values.size(); ++n) {
            metrics[subject.goal.watched()[n]] = values[n];
        }
        Bindings config;
        for (const std::size_t n : read) {
            const space::Parameter& parameter = subject.space.parameters()[n];
            config[parameter.name] = parameter.values[point[n]];
        }
        return subject.goal.accepts(metrics, config, subject.workloads.front().sizes);
    };
}

/// Oldest first, because a strategy judges convergence by what came last.
void tell_stored(const Session& session, search::Strategy& strategy, Progress& progress) {
    std::vector<const Entry*> entries;
    for (const Entry& entry : session.ledger().entries() | std::views::values) {
        entries.push_back(&entry);
    }
    std::ranges::sort(entries, {}, &Entry::first_measured_at);
    for (const Entry* entry : entries) {
        if (std::optional<search::Outcome> outcome = session.reusable(*entry)) {
            strategy.tell({*session.subject().space.find(entry->config), std::move(*outcome)});
            ++(session.was_stored(entry->config) ? progress.reused : progress.measured);
        }
    }
}

search::Problem problem_of(const Session& session, const TuningSettings& settings, Progress& progress) {
    const Subject& subject = session.subject();
    search::Problem problem{.space = subject.space, .budget = settings.budget.configurations, .seed = settings.seed};
    std::ranges::transform(subject.goal.objectives(), std::back_inserter(problem.maximize),
                           &program::Objective::maximize);
    if (!subject.goal.requirements().empty()) {
        problem.acceptable = requirement_test(subject);
    }
    if (settings.strategy == search::strategy_names().front()) {
        progress.priors.clear();
        for (auto& [context, prior] : session.priors()) {
            progress.priors.emplace_back(context, prior.size());
            problem.priors.push_back(std::move(prior));
        }
    }
    return problem;
}

void refuse_if_nothing_builds(const Session& session) {
    const auto entries = session.ledger().entries() | std::views::values;
    const repo::Result* first = entries.front().failure();
    const auto fails_alike = [&](const Entry& entry) {
        const repo::Result* failure = entry.failure();
        return failure != nullptr && failure->status == repo::Status::build_failed && failure->reason == first->reason;
    };
    if (entries.size() == hopeless_builds && first != nullptr && std::ranges::all_of(entries, fails_alike)) {
        throw RunError("{}: the first {} configurations all fail to build in the same way: {}\nMend that, or run the "
                       "same command to go on regardless",
                       session.subject().program.file.string(), hopeless_builds, first->reason);
    }
}

/// The time that confirming will take at the least: a build like the default's, and three rounds.
double time_to_confirm(const Session& session, double anchoring_seconds) {
    const Entry* entry = session.ledger().find(session.default_config());
    const double run = entry == nullptr || entry->metrics.empty() ? 0 : measure::run_seconds(entry->metrics);
    return anchoring_seconds / 2 + 6 * run * static_cast<double>(session.subject().workloads.size());
}

/// The crew of a campaign on one device of this machine.
class Soloist final : public Crew {
public:
    explicit Soloist(Session& session) : session_(session) {}

    void on_one_device(const std::function<void()>& step) override { step(); }
    measure::Evaluator& evaluator(std::optional<std::size_t> /*left*/) override { return session_.screening(); }

private:
    Session& session_;
};

/// The search, and the trying of other devices' leaders that ends it.
Ending search_within(Budget budget, Session& session, Crew& crew, InformedStrategy& strategy, Progress& progress,
                     const std::function<void()>& report) {
    const auto known = [&] { return progress.measured + progress.reused; };
    const auto run = [&](const Budget& part) {
        const auto left = progress.total ? std::optional(std::max(*progress.total, known()) - known()) : std::nullopt;
        return run_loop(strategy, crew.evaluator(left), part, known(), [&](auto&) {
            ++progress.measured;
            refuse_if_nothing_builds(session);
            report();
        });
    };
    const Stopwatch clock;
    Budget rest = budget;
    if (crew.expects_company() && budget.seconds) {
        *budget.seconds *= 1 - exchange_share;
    }
    if (crew.expects_company() && budget.configurations) {
        *budget.configurations -= std::min(most_set_aside, *budget.configurations / 5);
    }
    const Ending ending = run(budget);
    std::size_t wanted = known();
    for (const Bindings& config : leaders(crew.meet_others(), leaders_exchanged)) {
        wanted += strategy.put_forward(*session.subject().space.find(config)) ? 1 : 0;
    }
    if (ending != Ending::budget_spent) {
        rest.configurations = std::min(wanted, rest.configurations.value_or(wanted));
    }
    if (rest.seconds) {
        *rest.seconds = std::max(*rest.seconds - clock.seconds(), exchange_share * *rest.seconds);
    }
    const Ending last = run(rest);
    return ending == Ending::budget_spent ? last : ending;
}

/// What may be best across this device and the others.
std::vector<Bindings> common_favourites(const Session& session, Crew& crew) {
    std::vector<const measure::Ledger*> ledgers = crew.meet_others();
    std::vector<Bindings> configs;
    if (!ledgers.empty()) {
        ledgers.push_back(&session.ledger());
        for (const std::vector<Compromise> all = compromises(ledgers);
             const Compromise& one : all | std::views::take(compromises_confirmed)) {
            configs.push_back(one.config);
        }
    }
    // No search may confirm, which changes its figures, before all have chosen.
    crew.meet_others();
    return configs;
}

void run_campaign(Session& session, Crew& crew, const TuningSettings& settings, Progress& progress,
                  const std::function<void()>& report) {
    const Stopwatch clock;
    const space::Space& space = session.subject().space;
    report();
    crew.on_one_device([&] { session.anchor(); });

    const bool learns = settings.strategy == search::strategy_names().front();
    InformedStrategy strategy([&] { return make_strategy(settings.strategy, problem_of(session, settings, progress)); },
                              [&] { return learns ? crew.known_elsewhere() : 0; });
    tell_stored(session, strategy, progress);
    Budget budget = settings.budget;
    const double anchoring = clock.seconds();
    if (budget.seconds) {
        const double reserve =
            *budget.seconds * (second_look_share + confirmation_share) + time_to_confirm(session, anchoring);
        *budget.seconds -= anchoring + std::min(reserve, *budget.seconds / 3);
    }
    progress.phase = Progress::Phase::searching;
    report();
    const Ending ending = search_within(budget, session, crew, strategy, progress, report);
    const double searching = clock.seconds() - anchoring;
    const std::vector<Bindings> guests = common_favourites(session, crew);

    progress.phase = Progress::Phase::confirming;
    report();
    const double at_most =
        settings.budget.seconds ? *settings.budget.seconds * 2 * second_look_share : std::max(searching, 5.0);
    crew.on_one_device([&] {
        session.screening().take_second_looks(std::max(least_second_look, second_look_share * searching),
                                              std::min(for_single_runs, 2 * searching), at_most);
        confirm_finalists(session.lab(), std::max(least_confirmation, confirmation_share * searching), guests);
    });
    const bool knows_all = static_cast<long double>(progress.measured + progress.reused) >= space.valid().value;
    progress.ending = knows_all && space.valid().exact ? Ending::space_exhausted : ending;
}

} // namespace

Progress tune(Session& session, const TuningSettings& settings,
              const std::function<void(const Progress&)>& on_progress) {
    Soloist soloist(session);
    return tune(session, soloist, settings, on_progress);
}

Progress tune(Session& session, Crew& crew, const TuningSettings& settings,
              const std::function<void(const Progress&)>& on_progress) {
    Progress progress{.total = settings.budget.configurations};
    if (const long double valid = session.subject().space.valid().value;
        valid < static_cast<long double>(progress.total.value_or(1e12))) {
        progress.total = static_cast<std::size_t>(valid);
    }
    progress.may_converge = settings.strategy == search::strategy_names().front() && !settings.budget.configurations &&
                            !settings.budget.seconds;
    try {
        run_campaign(session, crew, settings, progress, [&] { on_progress(progress); });
    } catch (const measure::Interrupted&) {
        progress.ending = Ending::interrupted;
    }
    return progress;
}

} // namespace paretune::campaign
