#include "tuner/measure/screening.hpp"

#include "support/stopwatch.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace paretune::measure {
namespace {

/// A round that takes less is cheap beside a build, and short enough for one interruption to spoil.
constexpr double cheap_round = 0.02;
/// A command starts afresh in each run, so repeats warm nothing and are worth less.
constexpr double cheap_fresh_round = 0.005;
/// A lag, as a factor behind the front, beyond anything that noise explains.
constexpr double hopeless = 50;

/// A batch is lost if the tuner is killed, and shows no progress while it builds.
constexpr double longest_batch = 8;
constexpr std::size_t second_look_batch = 8;

/// The runs that a configuration deserves, if a round takes `seconds` and it lags so, or might without disturbance.
std::size_t runs_for(double seconds, bool starts_afresh, double lag, double least_lag) {
    if (least_lag > hopeless) {
        return 1;
    }
    if (seconds >= (starts_afresh ? cheap_fresh_round : cheap_round)) {
        // Long runs vary less, so a smaller gap tells.
        return least_lag > 1.05 ? 1 : 2;
    }
    constexpr double far_behind = 2;
    if (lag > far_behind) {
        return least_lag > far_behind ? 2 : 3;
    }
    if (lag > 1.15) {
        // Verifying empties the caches before the first run and again before the second, so it takes four for the
        // median to be a warm run, as a contender's is.
        return 4;
    }
    return seconds < cheap_round / 20 ? 9 : 5;
}

bool has_run_once(const Entry& entry) {
    return entry.costs && entry.results.front()->samples.at("time").size() == 1;
}

} // namespace

std::size_t Screening::useful_batch(double seconds) const {
    const auto most = static_cast<double>(lab_.bench().useful_batch());
    const double affordable = seconds_each_ > 0 ? std::min(seconds, longest_batch) / seconds_each_ : most / 3;
    // Fewer than an eighth would leave workers idle.
    return static_cast<std::size_t>(std::clamp(affordable, std::ceil(most / 8), most));
}

bool Screening::sample(Runs& runs, bool may_cut_short, bool rebuild) {
    const bool starts_afresh = lab_.bench().starts_afresh();
    const Ledger& ledger = lab_.ledger();
    for (double quickest = std::numeric_limits<double>::infinity();;) {
        lab_.run_round(runs, runs.rounds() == 0, may_cut_short, rebuild && runs.rounds() == 0);
        const auto costs = runs.has_failed() ? std::nullopt : ledger.costs_of(runs.config(), runs.metrics());
        if (!costs) {
            return false;
        }
        const repo::Costs& undisturbed = notes_->undisturbed[runs.config()] =
            ledger.costs_of(runs.config(), runs.undisturbed_metrics()).value_or(*costs);
        const double lag = ledger.lag(*costs);
        const double least_lag = std::min(lag, ledger.lag(undisturbed));
        quickest = std::min(quickest, run_seconds(runs.metrics()));
        const std::size_t for_contender = runs_for(quickest, starts_afresh, 0, 0);
        const std::size_t wanted = ledger.goal().needed().contains("time_variation")
                                       ? std::max(runs_for_variation, for_contender)
                                       : runs_for(quickest, starts_afresh, lag, least_lag);
        if (runs.rounds() >= wanted) {
            return runs.rounds() < for_contender;
        }
    }
}

void Screening::screen(std::span<const Bindings> configs, repo::Stage stage,
                       const std::function<bool(const Entry&)>& go_on) {
    const bool rebuilds = stage == repo::Stage::second_look && lab_.ledger().goal().needed().contains("build_time");
    lab_.bench().prepare(configs, Purpose::search, lab_.request(0, true, true));
    for (const Bindings& config : configs) {
        const std::string identity = lab_.bench().identity(config);
        auto twin = notes_->measured.find(identity);
        if (twin == notes_->measured.end()) {
            Runs runs(config, lab_.workloads());
            const bool stopped_early = sample(runs, true, rebuilds);
            twin = notes_->measured.try_emplace(identity, std::move(runs), stopped_early).first;
        }
        const auto& [runs, stopped_early] = twin->second;
        lab_.record(std::array{runs.on_behalf_of(config)}, {.stage = stage, .stopped_early = stopped_early});
        if (!go_on(*lab_.ledger().find(config))) {
            return;
        }
    }
}

void Screening::evaluate(std::span<const space::Point> points, const Listener& listener) {
    const Stopwatch clock;
    std::vector<Bindings> configs;
    std::ranges::transform(points, std::back_inserter(configs), [&](auto& point) { return space_.config(point); });
    screen(configs, repo::Stage::search, [&](const Entry& entry) {
        return listener({*space_.find(entry.config), lab_.ledger().outcome(entry).value_or(search::Outcome())});
    });
    seconds_each_ = clock.seconds() / static_cast<double>(points.size());
}

const Entry& Screening::measure_alone(const Bindings& config) {
    lab_.bench().prepare(std::array{config}, Purpose::comparison, lab_.request(0, true, false));
    Runs runs(config, lab_.workloads());
    const bool stopped_early = sample(runs, false);
    lab_.record(std::array{runs}, {.stopped_early = stopped_early});
    notes_->measured.insert_or_assign(lab_.bench().identity(config), std::pair(std::move(runs), stopped_early));
    return *lab_.ledger().find(config);
}

std::vector<const Entry*> Screening::likeliest_wronged(bool noise_is_proven) const {
    const Ledger& ledger = lab_.ledger();
    std::multimap<double, const Entry*> by_lag;
    for (const Entry& entry : ledger.entries() | std::views::values) {
        if (revisited_.contains(entry.config) || entry.config == lab_.default_config()) {
            continue;
        }
        if (entry.costs) {
            const auto undisturbed = notes_->undisturbed.find(entry.config);
            const double lag = ledger.lag(*entry.costs);
            const double least_lag = undisturbed == notes_->undisturbed.end() ? lag : ledger.lag(undisturbed->second);
            // Those on the front are finalists anyway. The mean trusts neither figure alone.
            if (least_lag <= hopeless && (lag > 1 || !entry.is_acceptable)) {
                // Each look puts it further back, so that later campaigns come to all the others.
                by_lag.emplace((entry.is_acceptable ? 1 : hopeless) * std::sqrt(lag * least_lag) *
                                   static_cast<double>(entry.looks),
                               &entry);
            }
        } else if (noise_is_proven && entry.failure() != nullptr && entry.failure()->is_cut_short()) {
            by_lag.emplace(hopeless, &entry);
        }
    }
    const auto entries = by_lag | std::views::values;
    return {entries.begin(), entries.end()};
}

void Screening::take_second_looks(double seconds, double for_single_runs, double at_most) {
    const Stopwatch clock;
    bool noise_is_proven = false;
    for (notes_->measured.clear(); clock.seconds() < at_most;) {
        std::vector<Bindings> configs;
        std::map<Bindings, double> former_costs;
        double expected = clock.seconds();
        for (const Entry* entry : likeliest_wronged(noise_is_proven)) {
            if (configs.size() == second_look_batch ||
                expected > std::max(seconds, has_run_once(*entry) ? for_single_runs : 0)) {
                continue;
            }
            configs.push_back(entry->config);
            revisited_.insert(entry->config);
            former_costs[entry->config] = entry->costs ? entry->costs->front() : entry->failure()->deadline;
            expected += entry->costs ? (has_run_once(*entry) ? 1 : 2) * run_seconds(entry->metrics)
                                     : entry->failure()->deadline;
        }
        if (configs.empty()) {
            return;
        }
        const Stopwatch batch;
        std::vector<Bindings> wronged;
        screen(configs, repo::Stage::second_look, [&](const Entry& entry) {
            constexpr double beyond_jitter = 1.5;
            if (entry.costs && repo::advantage(entry.costs->front(), former_costs[entry.config]) > beyond_jitter) {
                wronged.push_back(entry.config);
            }
            return clock.seconds() < at_most;
        });
        if (!wronged.empty()) {
            // They have had one fair look, and the rivals for the final two.
            notes_->measured.clear();
            screen(wronged, repo::Stage::second_look, [&](const Entry&) { return clock.seconds() < at_most; });
            noise_is_proven = true;
            seconds = std::max(seconds, clock.seconds() + 3 * batch.seconds());
        }
    }
}

} // namespace paretune::measure
