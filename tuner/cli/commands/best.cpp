#include "tuner/cli/commands/best.hpp"

#include "tuner/cli/commands/suggestion.hpp"
#include "tuner/cli/findings.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"

#include <algorithm>

namespace paretune::cli {
namespace {

/// Whether nothing that was left out could change the verdict on the ledger, which holds the excerpt.
bool suffices(const repo::Excerpt& excerpt, const campaign::Subject& subject, const space::Space& space,
              const measure::Ledger& ledger) {
    const auto& [metric, maximize] = subject.goal.objectives().front();
    const auto bounds = excerpt.bounds.find(metric);
    // If the space has shrunk, the failures that were left out would be counted wrongly.
    const auto is_allowed = [&](const repo::Result& result) { return space.find(result.config).has_value(); };
    return bounds != excerpt.bounds.end() && !ledger.front().empty() &&
           ledger.front().front()->costs->front() <= (maximize ? -bounds->second.second : bounds->second.first) &&
           std::ranges::all_of(excerpt.history.results, is_allowed);
}

/// Reads as little as the verdict needs, and returns the failures that this left out.
repo::FailureCounts load_for_verdict(const campaign::Shelf& shelf, const campaign::Subject& subject,
                                     measure::Ledger& ledger) {
    std::vector<Bindings> sizes;
    std::ranges::transform(ledger.contexts(), std::back_inserter(sizes), &repo::Context::sizes);
    const space::Space space(subject.program.space, sizes);
    const std::vector<std::size_t> places = shelf.places_of(ledger.contexts());
    const std::vector<program::Objective>& objectives = subject.goal.objectives();
    if (sizes.size() == 1 && places.size() == 1 && objectives.size() == 1 &&
        std::ranges::count(subject.program.metrics, objectives[0].metric, &program::DerivedMetric::name) == 0) {
        if (const std::optional<repo::Excerpt> excerpt = shelf.read_excerpt(places[0])) {
            ledger.load(std::span(&excerpt->history, 1), space);
            if (suffices(*excerpt, subject, space, ledger)) {
                return excerpt->failures;
            }
        }
    }
    ledger.load(shelf.read(places), space);
    return {};
}

int print_verdict(const campaign::Shelf& shelf, const campaign::Subject& subject, const Options& options) {
    measure::Ledger ledger(subject.goal, shelf.contexts_to_judge());
    const repo::FailureCounts unlisted = load_for_verdict(shelf, subject, ledger);
    const measure::Verdict verdict = judge(ledger);
    const std::vector<std::string> warnings = doubts(subject, ledger, verdict);
    if (options.json) {
        Json all = verdict_json(subject, ledger, verdict, unlisted);
        all["warnings"] = warnings;
        fmt::print("{}\n", dump(all));
    } else {
        fmt::print("{}\n\n{}", heading(ledger), summary_text(subject, ledger, verdict, unlisted));
    }
    print_warnings(warnings);
    if (verdict.best == nullptr) {
        throw RunError("{}", why_nothing_wins(subject, ledger));
    }
    return 0;
}

int best(const Options& options) {
    const campaign::Subject subject = queried_subject(options, repo::Reach::trials);
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    campaign::Scope scope = scope_of(options);
    scope.origin = repo::Origin::Kind::local;
    if (const campaign::Shelf own(store, subject, scope); !own.empty()) {
        return print_verdict(own, subject, options);
    }
    // Other people's results are never judged as if they were one's own.
    const SuggestionAttempt attempt = try_to_suggest(subject, options);
    if (attempt.is_printed) {
        return 0;
    }
    scope.origin = repo::Origin::Kind::imported;
    if (const campaign::Shelf imported(store, subject, scope); !imported.empty()) {
        return print_verdict(imported, subject, options);
    }
    fmt::print("{}", options.json ? "{\"best\":null,\"speedup\":null,\"tied\":[]}\n" : "");
    throw RunError("{}", attempt.why_not.empty() ? why_empty(store, subject, options) : attempt.why_not);
}

} // namespace

void add_best(CommandLine& line, Options& options) {
    line.add("best", "Show the stored winner or Pareto front, or suggest one from other devices")
        .program_options(options)
        .place_options(options)
        .goal_options(options)
        .json_option(options.json)
        .runs([&options] { return best(options); });
}

} // namespace paretune::cli
