#include "tuner/cli/results.hpp"

#include "repo/standing.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/settings.hpp"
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
            repo::Costs costs = goal.costs(result.metrics).value_or(last);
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

int results(const Options& options) {
    const campaign::Subject subject = load_subject(options);
    const Query query = query_store(subject, options);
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
        const std::string place = fmt::format(
            "{} on {}, {}{}\n{}{}{}", context.program, context.platform.device, context.platform.driver,
            context.platform.settings.empty() ? "" : ", with settings " + context.platform.settings.substr(0, 6),
            context.dataset, context.dataset.empty() ? "" : " ", to_text(context.sizes));
        fmt::print("{}{}\n{}", std::exchange(separator, "\n"), printable(place), results_table(subject, rows));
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
