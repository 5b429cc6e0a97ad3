#include "tuner/cli/commands/learn.hpp"

#include "support/files.hpp"
#include "support/suggest.hpp"
#include "tuner/cli/commands/learn_active.hpp"
#include "tuner/cli/commands/learn_output.hpp"
#include "tuner/cli/output_file.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/learn/telling.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::cli {
namespace {

constexpr std::size_t most_folds = 100;
constexpr std::size_t most_new_points = 1000;

struct LearnOptions {
    SelectorOptions selector;
    std::optional<std::size_t> folds;
    std::optional<std::size_t> active;
    std::vector<std::string> ranges;
    std::string test_file;
    std::string page;
    bool list = false;
};

void check_learnable(const Evidence& evidence, const Options& options) {
    if (evidence.cases.empty()) {
        throw RunError("{}", evidence.why_empty);
    }
    const auto varies = [](const learn::Case& one) { return !learn::feature_names(one.problem).empty(); };
    if (evidence.cases.size() > 1 || varies(evidence.cases.front())) {
        return;
    }
    if (!evidence.subject || std::holds_alternative<program::NoBody>(evidence.subject->program.body)) {
        throw InputError("{}: no feature varies; name the columns that are known at run time with --feature, or the "
                         "ones to pick with --choose",
                         options.program);
    }
    const std::vector<program::Size>& sizes = evidence.subject->program.sizes;
    throw RunError("{} has results for one set of inputs only; tune it with another --size, --dataset or --device{}",
                   evidence.name,
                   sizes.empty() ? ""
                                 : fmt::format(", or run `{} --active 8 --range {}=LOW..HIGH`",
                                               command_text("learn", options), sizes.front().name));
}

/// Scores each selector on the other results of its device, or on all of them if it is the only one.
void test_on(const Options& options, const LearnOptions& own, std::span<Finding> findings) {
    Options other = options;
    other.program = own.test_file;
    other.devices.clear();
    const Evidence evidence = gather_evidence(other, own.selector);
    if (evidence.cases.empty()) {
        throw InputError("--test: {}", evidence.why_empty);
    }
    for (Finding& finding : findings) {
        const bool has_namesake = std::ranges::count(evidence.cases, finding.source->device, &learn::Case::device) > 0;
        for (const learn::Case& one : evidence.cases) {
            if (has_namesake && one.device != finding.source->device) {
                continue;
            }
            try {
                const learn::Selector& selector = finding.lesson.selector();
                const learn::Problem aligned = align(one.problem, finding.source->problem, selector.features());
                finding.tests.emplace_back(own.test_file + (evidence.cases.size() > 1 ? ", " + one.device : ""),
                                           score(aligned, selector.picks(aligned)));
            } catch (const InputError& error) {
                throw InputError("--test {}: {}", own.test_file, error.what());
            }
        }
    }
}

/// Nothing in a file can be measured, so the user is told what would be worth it.
std::vector<Bindings> suggest_points(const learn::Problem& problem, const learn::Settings& settings,
                                     const learn::Ranges& stated, std::size_t count) {
    const std::vector<std::string> names = learn::feature_names(problem);
    for (const std::string& name : stated | std::views::keys) {
        if (std::ranges::count(names, name) == 0) {
            throw InputError("--range {}: no feature of that name varies; {}", name, suggest(name, names));
        }
    }
    std::vector<Bindings> points;
    for (learn::Doubt& doubt :
         most_doubtful(problem, settings, ranges_for(problem, stated, names), count, [](auto&) { return true; })) {
        std::erase_if(doubt.inputs, [&](const auto& input) { return std::ranges::count(names, input.first) == 0; });
        points.push_back(std::move(doubt.inputs));
    }
    return points;
}

int run_learn(const Options& options, const LearnOptions& own) {
    learn::Settings settings = own.selector.settings();
    settings.seed = options.seed;
    settings.folds = own.folds.value_or(settings.folds);
    if (settings.folds < 2 || settings.folds > most_folds) {
        throw InputError("--folds {}: give a number from 2 to {}", settings.folds, most_folds);
    }
    const learn::Ranges ranges = parse_ranges(own.ranges);
    if (own.active.value_or(0) > most_new_points || (!own.active && !ranges.empty())) {
        throw InputError("--active: give the number of new points, {} at most; --range says where they may lie",
                         most_new_points);
    }
    if (!own.page.empty()) {
        Options tested = options;
        tested.program = own.test_file;
        check_output(own.page, options);
        check_output(own.page, tested);
    }
    Evidence evidence = gather_evidence(options, own.selector);
    const bool measures =
        own.active && evidence.subject && !std::holds_alternative<program::NoBody>(evidence.subject->program.body);
    Account account{.settings = settings, .lists_points = own.list};
    if (measures) {
        account.measured = learn_actively(options, own.selector, ranges, *own.active);
        evidence = gather_evidence(options, own.selector);
    }
    check_learnable(evidence, options);
    account.name = evidence.name;
    account.warnings = omissions(evidence);
    for (const learn::Case& one : evidence.cases) {
        Finding& finding = account.findings.emplace_back(&one, learn::learn(one.problem, settings));
        if (own.active && !measures) {
            finding.suggested = suggest_points(one.problem, settings, ranges, *own.active);
        }
        const learn::Lesson& lesson = finding.lesson;
        if (lesson.folds > 0 && lesson.selector().numbers() > 1 &&
            lesson.held_out.time_lost > lesson.fixed_score.time_lost &&
            lesson.held_out.mean_slowdown > lesson.fixed_score.mean_slowdown) {
            account.warnings.push_back(
                fmt::format("on inputs that it has not seen, the selector{} does worse than the best fixed choice; "
                            "measure more points, or keep to that choice with --numbers 1",
                            evidence.cases.size() > 1 ? " for " + one.device : ""));
        }
        if (const learn::Score& score = lesson.held_out; score.assumed > 0) {
            account.warnings.push_back(fmt::format(
                "{} of the held-out picks were never measured at their point, and count as at least twice the best{}",
                learn::percent(static_cast<double>(score.assumed) / static_cast<double>(score.picks), 1),
                evidence.subject && !own.active ? "; --active 1 measures the selector's choices everywhere" : ""));
        }
    }
    if (!own.test_file.empty()) {
        test_on(options, own, account.findings);
    }
    fmt::print("{}", options.json ? account_json(account) : account_text(account));
    print_warnings(account.warnings);
    if (!own.page.empty()) {
        write_file(own.page, account_page(account));
    }
    return 0;
}

} // namespace

void add_learn(CommandLine& line, Options& options) {
    const auto own = std::make_shared<LearnOptions>();
    Command command = line.add("learn", "Learn a run-time selector from a program's results, or from a file of them");
    command.program_options(options).place_options(options).goal_options(options);
    own->selector.declare(command);
    command.count("--folds", own->folds, "For the cross-validation (default: 10)")
        .text("--test", "FILE", own->test_file, "Also score the selector on these other results")
        .flag("--list", own->list, "Show the pick at each point")
        .text("-o,--output", "FILE", own->page, "Write a page that draws the selector")
        .count("--active", own->active, "Measure so many new points, where the selector is least sure")
        .texts("--range", "NAME=LOW..HIGH", own->ranges, "Where new points may lie; a list will do too")
        .search_options(options)
        .duration("--time", options.seconds, "How long --active may measure")
        .measuring_options(options)
        .json_option(options.json)
        .runs([&options, own] { return run_learn(options, *own); });
}

} // namespace paretune::cli
