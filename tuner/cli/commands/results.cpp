#include "tuner/cli/commands/results.hpp"

#include "repo/origin_text.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/exchange/own_json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace paretune::cli {
namespace {

/// Best first, and failures last.
std::vector<repo::Result> ranked(const measure::Goal& goal, std::vector<repo::Result> unranked) {
    std::vector<std::pair<repo::Costs, std::size_t>> order;
    const repo::Costs last{std::numeric_limits<double>::infinity()};
    order.reserve(unranked.size());
    for (const repo::Result& result : unranked) {
        order.emplace_back(result.status == repo::Status::ok ? goal.costs(result.metrics).value_or(last) : last,
                           order.size());
    }
    std::ranges::sort(order);
    std::vector<repo::Result> results;
    results.reserve(order.size());
    for (const auto& [costs, place] : order) {
        results.push_back(std::move(unranked[place]));
    }
    return results;
}

/// Whose results these are, and of what, on one or two lines.
std::string place_text(const repo::Context& context, const program::Program& program) {
    const repo::Platform& platform = context.platform;
    const bool is_outdated =
        context.fingerprint != program.fingerprint && context.origin.kind != repo::Origin::Kind::imported;
    const std::string where = fmt::format(
        "{}{} on {}{}{}{}; {}", context.program,
        is_outdated ? " (version " + context.fingerprint.substr(0, 6) + ")" : "", platform.device,
        platform.compute_units > 0 ? ", " + counted(static_cast<std::size_t>(platform.compute_units), "compute unit")
                                   : "",
        platform.driver.empty() ? "" : ", " + platform.driver,
        platform.settings.empty() ? "" : ", with settings " + platform.settings.substr(0, 6),
        context.origin.is_local() ? "own results" : origin_text(context.origin));
    const std::string inputs = context.dataset + (context.dataset.empty() ? "" : " ") + to_text(context.sizes);
    return printable(where) + "\n" + (inputs.empty() ? "" : printable(inputs) + "\n");
}

int results(const Options& options) {
    const campaign::Subject subject = queried_subject(options, repo::Reach::trials);
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    const campaign::Shelf shelf = shelf_to_list(store, subject, options);
    const char* separator = "";
    fmt::print("{}", options.json ? "[" : "");
    for (std::size_t place = 0; place < shelf.size(); ++place) {
        const repo::Context& context = shelf.context(place);
        const std::vector<repo::Result> rows =
            ranked(subject.goal, standing_only(subject.goal, shelf.read(place), !options.requirements.empty()).results);
        if (options.json) {
            const exchange::ResultWriter writer(context);
            for (const repo::Result& result : rows) {
                fmt::print("{}{}", std::exchange(separator, ",\n"), writer.text(result));
            }
            continue;
        }
        fmt::print("{}{}{}", std::exchange(separator, "\n"), place_text(context, subject.program),
                   results_table(subject, rows));
    }
    fmt::print("{}", options.json ? "]\n" : "");
    if (shelf.empty()) {
        fmt::print(stderr, "{}\n", printable(why_empty(store, subject, options)));
    }
    return 0;
}

} // namespace

void add_results(CommandLine& line, Options& options) {
    line.add("results", "List the stored results, best first")
        .program_options(options)
        .place_options(options)
        .goal_options(options)
        .flag("--all-versions", options.all_versions, "Also list the results of the program's other versions")
        .json_option(options.json)
        .runs([&options] { return results(options); });
}

} // namespace paretune::cli
