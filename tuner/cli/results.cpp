#include "tuner/cli/results.hpp"

#include "repo/origin_text.hpp"
#include "repo/standing.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"

namespace paretune::cli {
namespace {

/// The result that stands for each configuration, best first and failures last.
std::vector<repo::Result> ranked(const measure::Goal& goal, const repo::History& history, bool only_acceptable) {
    std::multimap<repo::Costs, repo::Result> by_costs;
    const repo::Costs last{std::numeric_limits<double>::infinity()};
    for (const repo::Result* standing : repo::standing_results(history.results)) {
        repo::Result result = *standing;
        if (result.status == repo::Status::ok) {
            result.metrics = goal.derive(std::move(result.metrics), result.config, history.context.sizes);
        }
        if (!only_acceptable || goal.accepts(result.metrics, result.config, history.context.sizes)) {
            repo::Costs costs = result.status == repo::Status::ok ? goal.costs(result.metrics).value_or(last) : last;
            by_costs.emplace(std::move(costs), std::move(result));
        }
    }
    std::vector<repo::Result> results;
    results.reserve(by_costs.size());
    for (auto& [costs, result] : by_costs) {
        results.push_back(std::move(result));
    }
    return results;
}

/// Whose results these are, and of what, on one or two lines.
std::string place_text(const repo::Context& context) {
    const repo::Platform& platform = context.platform;
    const std::string where = fmt::format(
        "{} on {}{}{}; {}", context.program, platform.device, platform.driver.empty() ? "" : ", " + platform.driver,
        platform.settings.empty() ? "" : ", with settings " + platform.settings.substr(0, 6),
        context.origin.is_local() ? "own results" : origin_text(context.origin));
    const std::string inputs = context.dataset + (context.dataset.empty() ? "" : " ") + to_text(context.sizes);
    return printable(where) + "\n" + (inputs.empty() ? "" : printable(inputs) + "\n");
}

int results(const Options& options) {
    const campaign::Subject subject = queried_subject(options);
    const Query query = query_with_namesakes(subject, options);
    const char* separator = "";
    fmt::print("{}", options.json ? "[" : "");
    for (const repo::History& history : query.histories) {
        const repo::Context& context = history.context;
        const std::vector<repo::Result> rows = ranked(subject.goal, history, !options.requirements.empty());
        if (options.json) {
            for (const repo::Result& result : rows) {
                fmt::print("{}{}", std::exchange(separator, ",\n"), dump(result_json(context, result)));
            }
            continue;
        }
        fmt::print("{}{}{}", std::exchange(separator, "\n"), place_text(context), results_table(subject, rows));
    }
    fmt::print("{}", options.json ? "]\n" : "");
    if (query.histories.empty()) {
        fmt::print(stderr, "{}\n", printable(query.why_empty));
    }
    return 0;
}

} // namespace

void add_results(CommandLine& line, Options& options) {
    line.add("results", "List the stored results, best first")
        .program_options(options)
        .place_options(options)
        .goal_options(options)
        .json_option(options.json)
        .runs([&options] { return results(options); });
}

} // namespace paretune::cli
