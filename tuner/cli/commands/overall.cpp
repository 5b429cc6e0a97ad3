#include "tuner/cli/commands/overall.hpp"

#include "tuner/campaign/compromise.hpp"
#include "tuner/cli/findings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"

namespace paretune::cli {
namespace {

std::optional<campaign::OverallVerdict> verdict_of(std::span<const cluster::Search> searches) {
    std::vector<const measure::Ledger*> ledgers;
    std::ranges::transform(searches, std::back_inserter(ledgers), [](auto& one) { return &one.session->ledger(); });
    return campaign::judge_overall(ledgers, searches.front().session->default_config());
}

std::string speedup_text(const campaign::OverallVerdict& verdict, const Bindings& default_config) {
    if (!verdict.speedup) {
        return verdict.is_confirmed ? "unknown" : "not confirmed: it was not among the finalists on every device";
    }
    if (verdict.best.config == default_config) {
        return "none: nothing beats the default across these devices";
    }
    return fmt::format("{} as good as the default, in the geometric mean (95% interval {:.2f} to {:.2f})",
                       strong(fmt::format("{:.2f}x", verdict.speedup->ratio)), verdict.speedup->low,
                       verdict.speedup->high);
}

} // namespace

std::string overall_text(std::span<const cluster::Search> searches) {
    const std::optional<campaign::OverallVerdict> verdict = verdict_of(searches);
    const std::string heading = fmt::format("Across all {} devices\n", searches.size());
    if (!verdict) {
        return heading + "  no configuration is known to be usable on all of them\n";
    }
    const campaign::Session& first = *searches.front().session;
    const campaign::Subject& subject = first.subject();
    const Bindings& config = verdict->best.config;
    const std::string& metric = subject.goal.objectives().front().metric;
    Table table({"device", printable(metric), "behind its own best"});
    for (std::size_t n = 0; n < searches.size(); ++n) {
        const measure::Ledger& ledger = searches[n].session->ledger();
        table.add({printable(ledger.contexts().front().platform.reported_name),
                   metric_text(metric, ledger.find(config)->metrics.at(metric)),
                   fmt::format("{:.2f}x", std::max(verdict->best.lags[n], 1.0))});
    }
    return fmt::format("{}  best      {}\n  speed-up  {}\n\n{}", heading, strong(config_text(subject.program, config)),
                       speedup_text(*verdict, first.default_config()), table.text("  "));
}

Json overall_json(std::span<const cluster::Search> searches) {
    const std::optional<campaign::OverallVerdict> verdict = verdict_of(searches);
    const campaign::Session& first = *searches.front().session;
    Json all{{"program", first.subject().program.name},
             {"best", nullptr},
             {"confirmed", verdict && verdict->is_confirmed},
             {"speedup", nullptr},
             {"tied", Json::array()}};
    if (!verdict) {
        return all;
    }
    const Bindings& config = verdict->best.config;
    std::vector<Metrics> by_device;
    std::ranges::transform(searches, std::back_inserter(by_device),
                           [&](auto& one) { return one.session->ledger().find(config)->metrics; });
    all["best"] = {{"config", config},
                   {"metrics", measure::combine(by_device)},
                   {"slowdowns", verdict->best.lags},
                   {"options", build_options(first.subject(), first.ledger(), config)}};
    if (const std::optional<measure::Interval>& speedup = verdict->speedup) {
        all["speedup"] = {{"ratio", speedup->ratio}, {"low", speedup->low}, {"high", speedup->high}};
    }
    return all;
}

} // namespace paretune::cli
