#include "tuner/cli/summary.hpp"

#include "tuner/cli/findings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace paretune::cli {
namespace {

using measure::Entry;

std::string line(std::string_view label, std::string_view text) {
    return fmt::format("  {:<9} {}\n", label, text);
}

std::string timing_text(const Metrics& metrics) {
    const double time = metrics.at("time");
    if (!metrics.contains("time_min") || !metrics.contains("time_expected") || !metrics.contains("time_variation")) {
        return time_text(time, time);
    }
    std::string text = fmt::format(
        "{} median, {} min, {} expected, {} variation", time_text(time, time), time_text(metrics.at("time_min"), time),
        time_text(metrics.at("time_expected"), time), metric_text("time_variation", metrics.at("time_variation")));
    if (const auto transfers = metrics.find("time_with_transfers"); transfers != metrics.end()) {
        text += fmt::format("; {} with transfers", time_text(transfers->second, time));
    }
    return text;
}

std::string metrics_text(const Metrics& metrics, std::span<const std::string> names) {
    std::vector<std::string> parts;
    for (const std::string& name : names) {
        if (const auto found = metrics.find(name); found != metrics.end()) {
            parts.push_back(printable(name) + " " + metric_text(name, found->second));
        }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string speedup_text(const measure::Goal& goal, const measure::Verdict& verdict) {
    if (!verdict.is_confirmed) {
        return "not confirmed: this was not measured side by side with the default; `tune` does that";
    }
    if (!verdict.speedup) {
        return "unknown";
    }
    if (verdict.best == verdict.baseline) {
        return verdict.tied.empty() ? "none: the default is the best" : "none: a tie with the default";
    }
    const auto [ratio, low, high] = *verdict.speedup;
    const std::string interval = fmt::format("95% interval {:.2f} to {:.2f}, {} rounds", low, high, verdict.rounds);
    const std::string& metric = goal.objectives().front().metric;
    return fmt::format("{} {} ({}){}", strong(fmt::format("{:.2f}x", ratio)),
                       metric == "time" ? "the default's speed" : "as good as the default on " + printable(metric),
                       interval, verdict.speedup->includes_one() ? ": a tie" : "");
}

std::string front_text(const campaign::Subject& subject, const measure::Verdict& verdict) {
    std::vector<std::string> headings = subject.goal.watched();
    headings.insert(headings.begin(), "");
    headings.emplace_back("configuration");
    Table table(headings);
    for (const Entry* entry : verdict.front) {
        std::vector<std::string> cells{entry == verdict.best   ? (entry == verdict.knee ? "best, knee" : "best")
                                       : entry == verdict.knee ? "knee"
                                                               : ""};
        for (const std::string& metric : subject.goal.watched()) {
            cells.push_back(metric_text(metric, entry->metrics.at(metric), verdict.best->metrics.at(metric)));
        }
        cells.push_back(config_text(subject.program, entry->config));
        table.add(std::move(cells));
    }
    return "\n  Pareto front\n" + table.text("  ");
}

/// A long configuration is told by how it differs from the best, and a catalogue's many flags by their number.
std::string rival_text(const program::Program& program, const Entry& rival, const Entry& best) {
    constexpr std::size_t longest = 100;
    if (std::string whole = config_text(program, rival.config); whole.size() <= longest) {
        return whole;
    }
    Bindings differing = rival.config;
    std::erase_if(differing, [&](const auto& setting) { return best.config.at(setting.first) == setting.second; });
    const std::string changes = printable(to_text(differing));
    return fmt::format("as the best, but for {} (id {:.10})",
                       changes.size() <= longest ? changes : counted(differing.size(), "parameter"),
                       rival.results.front()->id);
}

std::string winner_text(const campaign::Subject& subject, const measure::Ledger& ledger,
                        const measure::Verdict& verdict) {
    const Entry& best = *verdict.best;
    const bool verified = std::ranges::all_of(best.results, [](const auto& result) { return result->verified; });
    std::string text = line("best", fmt::format("{}  ({})", strong(config_text(subject.program, best.config)),
                                                verified ? "verified" : "unverified"));
    text += line("time", timing_text(best.metrics));
    std::vector<std::string> shown = subject.goal.watched();
    for (const program::DerivedMetric& metric : subject.program.metrics) {
        if (std::ranges::count(shown, metric.name) == 0) {
            shown.push_back(metric.name);
        }
    }
    std::erase(shown, "time");
    if (!shown.empty()) {
        text += line("metrics", metrics_text(best.metrics, shown));
    }
    if (verdict.baseline != nullptr && verdict.baseline != verdict.best) {
        text += line("default", fmt::format("{}  ({})", config_text(subject.program, verdict.baseline->config),
                                            metrics_text(verdict.baseline->metrics, subject.goal.watched())));
    }
    text += line("speed-up", speedup_text(subject.goal, verdict));
    for (const Entry* entry : verdict.tied) {
        text += line(entry == verdict.tied.front() ? "tied" : "", rival_text(subject.program, *entry, best));
    }
    if (const std::string options = build_options(subject, ledger, best.config); !options.empty()) {
        text += line("options", printable(options));
    }
    return text;
}

} // namespace

std::string heading(const measure::Ledger& ledger) {
    std::vector<std::string> inputs;
    std::ranges::transform(ledger.contexts(), std::back_inserter(inputs), inputs_text);
    const repo::Context& context = ledger.contexts().front();
    return printable(fmt::format("{} on {}", context.program, context.platform.device)) +
           (inputs.front().empty() ? "" : fmt::format(" ({})", fmt::join(inputs, ", ")));
}

std::string summary_text(const campaign::Subject& subject, const measure::Ledger& ledger,
                         const measure::Verdict& verdict, const repo::FailureCounts& unlisted) {
    std::string text = verdict.best == nullptr ? "" : winner_text(subject, ledger, verdict);
    for (std::string_view label = "failed"; const FailureGroup& group : failure_groups(ledger, unlisted)) {
        if (group.kind != "cut_short") {
            text += line(std::exchange(label, ""),
                         fmt::format("{} {}, {}{}: {}", group.count, group.kind, group.count > 1 ? "such as " : "",
                                     config_text(subject.program, group.example->config),
                                     printable(group.example->reason)));
        }
    }
    for (const FailureGroup& group : failure_groups(ledger, unlisted)) {
        if (group.kind == "cut_short") {
            text += line("cut short", fmt::format("{}, far slower than the best", group.count));
        }
    }
    return verdict.front.empty() ? text : text + front_text(subject, verdict);
}

std::string why_nothing_wins(const campaign::Subject& subject, const measure::Ledger& ledger) {
    const auto entries = ledger.entries() | std::views::values;
    const auto has_costs = [](const Entry& entry) { return entry.costs.has_value(); };
    if (const auto ran = std::ranges::count_if(entries, has_costs); ran > 0) {
        std::vector<std::string> bounds;
        std::ranges::transform(subject.goal.requirements(), std::back_inserter(bounds), &expression::Expression::text);
        return fmt::format("no configuration meets the requirement \"{}\" ({} ran); loosen it, or search further",
                           fmt::join(bounds, "\" and \""), ran);
    }
    if (std::ranges::any_of(entries, [](const Entry& entry) { return !entry.metrics.empty(); })) {
        return fmt::format("no result has all of the metrics {}; `tune` with these objectives measures them",
                           fmt::join(subject.goal.watched(), ", "));
    }
    return fmt::format("no configuration of {} has run correctly{}", subject.program.name,
                       ledger.contexts().size() > 1 ? " on all of these datasets" : "");
}

void print_warnings(std::span<const std::string> warnings) {
    std::fflush(stdout);
    for (const std::string& warning : warnings) {
        fmt::print(stderr, "warning: {}\n", printable(warning));
    }
}

} // namespace paretune::cli
