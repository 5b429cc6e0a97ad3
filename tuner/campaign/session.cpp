#include "tuner/campaign/session.hpp"

#include "support/suggest.hpp"
#include "tuner/campaign/priors.hpp"
#include "tuner/measure/sensor_bench.hpp"
#include "tuner/measure/turn_bench.hpp"
#include "tuner/program/inputs.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

using measure::Entry;

Bindings default_of(const Subject& subject) {
    return subject.space.config(default_point(subject.program, subject.workloads, subject.space));
}

} // namespace

measure::BenchSettings bench_settings(const Subject& subject, const SessionSettings& settings) {
    return {.device = settings.device,
            .needed_metrics = subject.goal.needed(),
            .default_config = default_of(subject),
            .build_timeout = settings.build_timeout,
            .run_timeout = settings.timeout,
            .workers = measure::builders_here(settings.workers, subject.space.valid().value),
            .allow_clocks = settings.allow_clocks,
            .on_notice = settings.on_notice};
}

std::unique_ptr<measure::Bench> open_here(const Subject& subject, const measure::BenchSettings& settings) {
    return open_turn_bench(subject.program, settings,
                           [&] { return open_sensor_bench(subject.program, subject.workloads, settings); });
}

Session::Session(const Subject& subject, const SessionSettings& settings) : Session(subject, settings, nullptr) {}

Session::Session(const Subject& subject, const SessionSettings& settings, std::shared_ptr<measure::Bench> bench)
    : subject_(subject), settings_(settings), default_config_(default_of(subject)),
      store_(settings.store, repo::Store::Access::write),
      bench_(bench ? std::move(bench) : open_here(subject, bench_settings(subject, settings))),
      ledger_(subject.goal, subject.contexts(current_fingerprint(subject.program), bench_->platform())),
      lab_(*bench_, ledger_, store_, default_config_, settings.timeout), screening_(lab_, subject.space) {
    reload();
}

void Session::use(std::shared_ptr<measure::Bench> bench) {
    bench_ = std::move(bench);
    lab_.use(*bench_);
}

void Session::reload() {
    histories_ = store_.histories(
        store_.contexts({.fingerprint = ledger_.contexts().front().fingerprint, .origin = repo::Origin::Kind::local}));
    ledger_.load(histories_, subject_.space);
}

std::optional<search::Outcome> Session::reusable(const Entry& entry) const {
    const repo::Result* failure = entry.failure();
    if (failure != nullptr && failure->status == repo::Status::timeout) {
        // A deadline that we chose wobbles with the default's time, so it has to grow clearly.
        const double allowed = failure->deadline < 0
                                   ? settings_.build_timeout.value_or(measure::least_build_deadline / 2)
                               : !failure->stopped_early ? settings_.timeout.value_or(lab_.timeout() / 2)
                               : ledger_.front().empty() ? lab_.timeout()
                                                         : 2 * measure::run_seconds(ledger_.front().front()->metrics);
        if (allowed > std::abs(failure->deadline)) {
            return std::nullopt;
        }
    }
    return ledger_.outcome(entry);
}

const Entry& Session::measure_anchor(const Bindings& config) {
    if (const Entry* known = ledger_.find(config); known == nullptr || !reusable(*known)) {
        anchored_afresh_.insert(config);
    }
    screening_.measure_alone(config);
    reload();
    return *ledger_.find(config);
}

std::optional<Bindings> Session::witness() const {
    for (const repo::History& history : histories_) {
        if (std::ranges::none_of(ledger_.contexts(), [&](auto& context) { return context.same_as(history.context); })) {
            continue;
        }
        for (const repo::Result& result : history.results | std::views::reverse) {
            if (result.status == repo::Status::ok && ledger_.find(result.config) == nullptr &&
                subject_.space.find(result.config)) {
                return result.config;
            }
        }
    }
    return std::nullopt;
}

void Session::anchor() {
    const bool is_vouched_for = !subject_.program.stated_default.empty() && bench_->needs_reference();
    const Entry* known = ledger_.find(default_config_);
    // A default that was wrong may have been so only against an earlier default, but a crash or a hang stands.
    const bool is_broken = known != nullptr && known->failure() != nullptr && reusable(*known) &&
                           known->failure()->status != repo::Status::wrong && !known->failure()->is_cut_short();
    const Entry* entry = is_broken && !is_vouched_for ? known : &measure_anchor(default_config_);
    if (const repo::Result* failure = entry->failure(); failure != nullptr && is_vouched_for) {
        throw RunError("{}: the default configuration ({}) gives no output to verify the others against.\n  {}: {}\n"
                       "Mend it, or name another under \"default\"",
                       subject_.program.file.string(), to_text(default_config_), name_of(failure->status),
                       failure->reason);
    }
    if (entry->failure() != nullptr && !ledger_.front().empty()) {
        entry = &measure_anchor(Bindings(ledger_.front().front()->config));
    }
    for (const std::string& metric : subject_.goal.needed()) {
        if (entry->failure() == nullptr && !entry->metrics.contains(metric)) {
            std::vector<std::string> given;
            std::ranges::copy(entry->metrics | std::views::keys, std::back_inserter(given));
            throw InputError("{}: its run gave no metric \"{}\"; {}", subject_.program.file.string(), metric,
                             suggest(metric, given));
        }
    }
    // If one that matched the earlier reference matches this one too, all the earlier results stand again.
    if (const std::optional<Bindings> config = entry->failure() == nullptr ? witness() : std::nullopt) {
        if (measure_anchor(*config).failure() == nullptr) {
            anchored_afresh_.erase(*config);
        }
    }
}

std::vector<std::pair<repo::Context, search::Prior>> Session::priors() const {
    return stored_priors(store_, subject_, ledger_.contexts(), [&](const Bindings& config) {
        const Entry* own = ledger_.find(config);
        return own != nullptr && reusable(*own);
    });
}

} // namespace paretune::campaign
