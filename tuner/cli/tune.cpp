#include "tuner/cli/tune.hpp"

#include "support/suggest.hpp"
#include "tuner/campaign/prune_groups.hpp"
#include "tuner/cli/findings.hpp"
#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/wishes.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/measure/interrupt.hpp"

namespace paretune::cli {
namespace {

using campaign::Ending;

std::string_view name_of(Ending ending) {
    constexpr std::array<std::string_view, 5> names{"space exhausted", "budget spent", "time spent", "converged",
                                                    "interrupted"};
    return names.at(static_cast<std::size_t>(ending));
}

std::string next_step(const Options& options, const campaign::Session& session, const campaign::Progress& progress,
                      const measure::Verdict& verdict) {
    if (progress.ending == Ending::interrupted) {
        return "the same command resumes";
    }
    if (verdict.best != nullptr &&
        campaign::flags_set(session.subject().space, verdict.best->config, session.default_config()).size() > 2) {
        return command_text("prune", options) + "  (keeps only the flags that matter)";
    }
    const auto has_run = [](const auto& entry) { return !entry.second.metrics.empty(); };
    if (progress.ending == Ending::space_exhausted || std::ranges::none_of(session.ledger().entries(), has_run)) {
        return command_text("results", options);
    }
    return fmt::format("{} --budget {}  (searches further)", command_text("tune", options),
                       2 * (progress.measured + progress.reused));
}

int tune(const Options& given) {
    const Stopwatch clock;
    const campaign::Subject subject = load_subject(given);
    const Options options =
        with_wishes(given, subject.program.search, static_cast<double>(subject.space.valid().value));
    if (const auto names = search::strategy_names(); std::ranges::count(names, options.strategy) == 0) {
        throw InputError("--strategy {}: there is no such strategy; {}", options.strategy,
                         suggest(options.strategy, names));
    }
    print_notes(options.program, subject.program.notes);
    print_warnings(subject.space.warnings());
    measure::catch_interrupts();
    campaign::Session session(subject, session_settings(options));
    const measure::Ledger& ledger = session.ledger();
    const campaign::Progress progress = [&] {
        const auto seconds = options.seconds ? std::optional(*options.seconds - clock.seconds()) : std::nullopt;
        ProgressBar bar(ledger, seconds);
        return campaign::tune(session, {options.strategy, {options.budget, seconds}, options.seed},
                              [&](const campaign::Progress& now) { bar.show(now); });
    }();

    const measure::Verdict verdict = judge(ledger);
    std::vector<std::string> warnings = session.lab().bench().warnings();
    std::ranges::move(doubts(subject, ledger, verdict), std::back_inserter(warnings));
    if (options.json) {
        Json all = verdict_json(subject, ledger, verdict);
        all.update({{"measured", progress.measured},
                    {"reused", progress.reused},
                    {"ending", name_of(progress.ending)},
                    {"priors", progress.priors.size()},
                    {"warnings", warnings}});
        fmt::print("{}\n", dump(all));
    } else {
        fmt::print("{}\n{} measured, {} reused, in {}; {}\n\n{}", heading(ledger), progress.measured, progress.reused,
                   duration_text(clock.seconds()), name_of(progress.ending), summary_text(subject, ledger, verdict));
        fmt::print("\nNext: {}\n", next_step(options, session, progress, verdict));
    }
    print_warnings(warnings);
    if (ledger.entries().empty() && progress.ending == Ending::interrupted) {
        throw RunError("interrupted before the first result");
    }
    if (verdict.best == nullptr) {
        throw RunError("{}", why_nothing_wins(subject, ledger));
    }
    return 0;
}

} // namespace

void add_tune(CommandLine& line, Options& options) {
    line.add("tune", "Run or resume a campaign")
        .program_options(options)
        .place_options(options)
        .goal_options(options)
        .search_options(options)
        .duration("--time", options.seconds, "How long the campaign may take, such as 10m")
        .measuring_options(options)
        .json_option(options.json)
        .runs([&options] { return tune(options); });
}

} // namespace paretune::cli
