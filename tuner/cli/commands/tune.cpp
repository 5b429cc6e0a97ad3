#include "tuner/cli/commands/tune.hpp"

#include "support/suggest.hpp"
#include "tuner/campaign/prune_groups.hpp"
#include "tuner/cli/commands/overall.hpp"
#include "tuner/cli/commands/spread.hpp"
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
using cluster::Search;

std::string_view name_of(Ending ending) {
    constexpr std::array<std::string_view, 5> names{"space exhausted", "budget spent", "time spent", "converged",
                                                    "interrupted"};
    return names.at(static_cast<std::size_t>(ending));
}

std::string next_step(const Options& options, const Search& search) {
    const campaign::Session& session = *search.session;
    const campaign::Progress& progress = search.progress;
    if (progress.ending == Ending::interrupted) {
        return "the same command resumes";
    }
    if (const measure::Entry* best = judge(session.ledger()).best;
        best != nullptr &&
        campaign::flags_set(session.subject().space, best->config, session.default_config()).size() > 2) {
        return command_text("prune", options) + "  (keeps only the flags that matter)";
    }
    const auto has_run = [](const auto& entry) { return !entry.second.metrics.empty(); };
    if (progress.ending == Ending::space_exhausted || std::ranges::none_of(session.ledger().entries(), has_run)) {
        return command_text("results", options);
    }
    return fmt::format("{} --budget {}  (searches further)", command_text("tune", options),
                       2 * (progress.measured + progress.reused));
}

/// Other commands know nothing of launchers, nor of another machine's numbers for its devices.
std::string next_spread_step(Options options, const Search& search) {
    options.devices.clear();
    const campaign::Progress& progress = search.progress;
    if (progress.ending == Ending::interrupted) {
        return "the same command resumes";
    }
    return progress.ending == Ending::space_exhausted
               ? command_text("results", options)
               : fmt::format("the same command with --budget {}  (searches further)",
                             2 * (progress.measured + progress.reused));
}

Search tune_here(const campaign::Subject& subject, const Options& options, const Stopwatch& clock) {
    Search search{std::make_shared<campaign::Session>(subject, session_settings(options))};
    const auto seconds = options.seconds ? std::optional(*options.seconds - clock.seconds()) : std::nullopt;
    ProgressBar bar(search.session->ledger(), seconds);
    search.progress = campaign::tune(*search.session, {options.strategy, {options.budget, seconds}, options.seed},
                                     [&](const campaign::Progress& now) { bar.show(now); });
    return search;
}

std::vector<std::string> warnings_of(const Search& search) {
    campaign::Session& session = *search.session;
    std::vector<std::string> warnings = session.lab().bench().warnings();
    std::ranges::move(doubts(session.subject(), session.ledger(), judge(session.ledger())),
                      std::back_inserter(warnings));
    return warnings;
}

Json search_json(const Search& search) {
    const measure::Ledger& ledger = search.session->ledger();
    Json all = verdict_json(search.session->subject(), ledger, judge(ledger));
    all.update({{"measured", search.progress.measured},
                {"reused", search.progress.reused},
                {"ending", name_of(search.progress.ending)},
                {"priors", search.progress.priors.size()},
                {"workers", search.workers}});
    return all;
}

Json campaign_json(std::span<const Search> searches) {
    if (searches.size() == 1) {
        return search_json(searches.front());
    }
    Json all = overall_json(searches);
    for (const Search& search : searches) {
        all["devices"].push_back(search_json(search));
        all["measured"] = all.value("measured", std::size_t()) + search.progress.measured;
        all["workers"] = all.value("workers", std::size_t()) + search.workers;
        all["reused"] = all.value("reused", std::size_t()) + search.progress.reused;
    }
    return all;
}

std::string campaign_text(std::span<const Search> searches, double seconds) {
    std::string text;
    for (const auto& [session, progress, workers, error] : searches) {
        const measure::Ledger& ledger = session->ledger();
        const auto units = static_cast<std::size_t>(ledger.contexts().front().platform.compute_units);
        text += fmt::format("{}{}\n{} measured{}, {} reused, in {}; {}\n\n{}\n", heading(ledger),
                            searches.size() > 1 ? ", " + counted(units, "compute unit") : "", progress.measured,
                            workers > 1 ? fmt::format(" by {} workers", workers) : "", progress.reused,
                            duration_text(seconds), name_of(progress.ending),
                            summary_text(session->subject(), ledger, judge(ledger)));
    }
    return searches.size() > 1 ? text + overall_text(searches) + "\n" : text;
}

/// Empty if it has a winner.
std::string why_it_failed(const Search& search) {
    const measure::Ledger& ledger = search.session->ledger();
    if (!search.error.empty() || !ledger.front().empty()) {
        return search.error;
    }
    return ledger.entries().empty() && search.progress.ending == Ending::interrupted
               ? "interrupted before the first result"
               : why_nothing_wins(search.session->subject(), ledger);
}

int tune(const Options& given, const SpreadOptions& spread) {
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
    // The first of these are shown while the campaign runs.
    std::vector<std::string> warnings;
    const bool spreads = is_spread(options, spread);
    const std::vector<Search> searches =
        spreads ? tune_spread(subject, options, spread,
                              {options.strategy, {options.budget, options.seconds}, options.seed}, warnings)
                : std::vector{tune_here(subject, options, clock)};
    const std::size_t shown = warnings.size();
    for (const Search& search : searches) {
        std::ranges::copy_if(warnings_of(search), std::back_inserter(warnings),
                             [&](const std::string& one) { return std::ranges::count(warnings, one) == 0; });
    }
    if (options.json) {
        Json all = campaign_json(searches);
        all["warnings"] = warnings;
        fmt::print("{}\n", dump(all));
    } else {
        fmt::print("{}Next: {}\n", campaign_text(searches, clock.seconds()),
                   spreads ? next_spread_step(options, searches.front()) : next_step(options, searches.front()));
    }
    print_warnings(std::span(warnings).subspan(shown));
    for (const Search& search : searches) {
        if (const std::string why = why_it_failed(search); !why.empty()) {
            throw RunError("{}{}", searches.size() > 1 ? heading(search.session->ledger()) + ": " : "", why);
        }
    }
    return 0;
}

} // namespace

void add_tune(CommandLine& line, Options& options) {
    const auto spread = std::make_shared<SpreadOptions>();
    Command command = line.add("tune", "Run or resume a campaign");
    command.program_options(options)
        .place_options(options)
        .goal_options(options)
        .search_options(options)
        .duration("--time", options.seconds, "How long the campaign may take, such as 10m")
        .measuring_options(options);
    add_spread_options(command, *spread);
    command.json_option(options.json).runs([&options, spread] { return tune(options, *spread); });
    add_station(line);
}

} // namespace paretune::cli
