#include "tuner/cli/best.hpp"

#include "tuner/cli/findings.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/suggestion.hpp"
#include "tuner/cli/summary.hpp"

namespace paretune::cli {
namespace {

int best(const Options& options) {
    const campaign::Subject subject = queried_subject(options);
    Query query = query_store(subject, options, repo::Origin::Kind::local);
    if (query.histories.empty()) {
        // Other people's results are never judged as if they were one's own.
        const SuggestionAttempt attempt = try_to_suggest(subject, options);
        if (attempt.is_printed) {
            return 0;
        }
        query = query_store(subject, options, repo::Origin::Kind::imported);
        query.why_empty = attempt.why_not.empty() ? query.why_empty : attempt.why_not;
    }
    if (query.histories.empty()) {
        fmt::print("{}", options.json ? "{\"best\":null,\"speedup\":null,\"tied\":[]}\n" : "");
        throw RunError("{}", query.why_empty);
    }
    measure::Ledger ledger(subject.goal, contexts_to_judge(query.histories, subject, scope_of(options)));
    std::vector<Bindings> sizes;
    std::ranges::transform(ledger.contexts(), std::back_inserter(sizes), &repo::Context::sizes);
    ledger.load(query.histories, space::Space(subject.program.space, sizes));

    const measure::Verdict verdict = judge(ledger);
    const std::vector<std::string> warnings = doubts(subject, ledger, verdict);
    if (options.json) {
        Json all = verdict_json(subject, ledger, verdict);
        all["warnings"] = warnings;
        fmt::print("{}\n", dump(all));
    } else {
        fmt::print("{}\n\n{}", heading(ledger), summary_text(subject, ledger, verdict));
    }
    print_warnings(warnings);
    if (verdict.best == nullptr) {
        throw RunError("{}", why_nothing_wins(subject, ledger));
    }
    return 0;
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
