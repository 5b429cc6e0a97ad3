#include "tuner/cli/commands/reproduce.hpp"

#include "support/files.hpp"
#include "support/json.hpp"
#include "tuner/cli/output_file.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/measure/interrupt.hpp"
#include "tuner/reproduce/experiments.hpp"

#include <unistd.h>

#include <algorithm>
#include <ranges>

namespace paretune::cli {
namespace {

using reproduce::Description;
using reproduce::Outcome;

struct ReproduceOptions {
    std::string experiment;
    std::string data;
    std::string page;
};

using Remarks = std::vector<std::pair<std::string, std::vector<std::string>>>;

Remarks remarks(const Description& description, const Outcome& outcome) {
    Remarks all{{"Differences", outcome.differences.empty() ? std::vector<std::string>{"None."} : outcome.differences},
                {"Slips in the original", description.slips},
                {"Notes", description.notes}};
    std::erase_if(all, [](const auto& part) { return part.second.empty(); });
    return all;
}

std::string outcome_text(const Description& description, const Outcome& outcome) {
    std::string text =
        fmt::format("{}: {}\n{}\n", description.name, description.title, strong(printable(outcome.verdict)));
    for (const reproduce::Figures& figures : outcome.figures) {
        const report::Table cells = figures.table();
        Table table(cells.headings);
        std::ranges::for_each(cells.rows, [&](const std::vector<std::string>& row) { table.add(row); });
        text += cells.rows.empty() ? "" : fmt::format("\n{}\n{}", printable(cells.caption), table.text("  "));
    }
    for (const auto& [heading, lines] : remarks(description, outcome)) {
        text += "\n" + heading + "\n";
        std::ranges::for_each(lines, [&](const std::string& line) { text += "  - " + printable(line) + "\n"; });
    }
    return text;
}

std::string outcome_json(const Description& description, const Outcome& outcome, const std::string& page) {
    Json all{{"experiment", description.name},
             {"title", description.title},
             {"verdict", outcome.verdict},
             {"differences", outcome.differences},
             {"slips", description.slips},
             {"notes", description.notes},
             {"report", page}};
    for (const reproduce::Figures& figures : outcome.figures) {
        Json& rows = all[figures.key] = Json::array();
        for (const std::vector<reproduce::Cell>& cells : figures.rows) {
            Json& row = rows.emplace_back();
            std::ranges::for_each(cells, [&](const reproduce::Cell& cell) { row[cell.key] = cell.value; });
        }
    }
    return dump(all) + "\n";
}

std::string outcome_page(const Description& description, const Outcome& outcome, bool is_original) {
    report::Document page(description.name + ": " + description.title,
                          is_original ? "From the original measurements" : "Measured afresh");
    page.verdict(outcome.verdict, outcome.differences);
    page.paragraph(description.method);
    page.heading("Plots");
    std::ranges::for_each(outcome.drawings, [&](const auto& draw) { draw(page); });
    page.heading("Figures");
    for (const reproduce::Figures& figures : outcome.figures) {
        page.table(figures.table());
    }
    for (const auto& [heading, lines] : remarks(description, outcome) | std::views::drop(1)) {
        page.heading(heading);
        std::ranges::for_each(lines, [&](const std::string& line) { page.paragraph(line); });
    }
    return page.html();
}

reproduce::Request request_of(const Options& options, const ReproduceOptions& own) {
    if (!own.data.empty() && (!options.datasets.empty() || !options.sizes.empty() || !options.devices.empty() ||
                              options.budget || options.seconds)) {
        throw InputError(
            "--data: nothing is measured then; leave out --dataset, --size, --device, --budget and --time");
    }
    if (!own.data.empty() && access(own.data.c_str(), R_OK) != 0) {
        throw InputError("--data {}: there is no such readable folder or file", own.data);
    }
    reproduce::Request request{.data = own.data,
                               .datasets = options.datasets,
                               .sizes = options.sizes,
                               .budget = options.budget,
                               .seconds = options.seconds,
                               .seed = options.seed,
                               .tell = [](const std::string& news) { fmt::print(stderr, "{}\n", printable(news)); }};
    for (std::size_t device = 0; device < std::max<std::size_t>(options.devices.size(), 1); ++device) {
        Options one = options;
        one.devices.assign(options.devices.empty() ? 0 : 1, options.devices.empty() ? "" : options.devices[device]);
        request.places.push_back(session_settings(one));
    }
    return request;
}

int run_experiment(const Options& options, const ReproduceOptions& own) {
    static const std::map<std::string, Outcome (*)(const Description&, const reproduce::Request&)> experiments{
        {"P1", reproduce::compare_flags},  {"P2", reproduce::find_front}, {"P3", reproduce::compare_times},
        {"P4", reproduce::compare_ratios}, {"P5", reproduce::grow_trees}, {"P6", reproduce::tabulate_rates}};
    const Description description = reproduce::describe(own.experiment);
    if (options.devices.size() > (description.name == "P6" ? 2 : 1)) {
        throw InputError("--device: P6 takes two devices, and the other experiments one");
    }
    if (options.names_strategy) {
        throw InputError("--strategy: each experiment follows the report's own protocol; leave it out");
    }
    const std::filesystem::path page = own.page.empty() ? description.name + ".html" : own.page;
    Options inputs = options;
    inputs.program = own.data;
    check_output(page, inputs);
    if (access(absolute(page).parent_path().c_str(), W_OK) != 0 && (!exists(page) || is_regular_file(page))) {
        throw InputError("{}: the report cannot be written there; name another file with -o", page.string());
    }
    const reproduce::Request request = request_of(options, own);
    if (own.data.empty()) {
        measure::catch_interrupts();
    }
    const Outcome outcome = experiments.at(description.name)(description, request);
    write_file(page, outcome_page(description, outcome, !own.data.empty()));
    fmt::print("{}", options.json
                         ? outcome_json(description, outcome, page)
                         : outcome_text(description, outcome) + "\nReport: " + printable(page.string()) + "\n");
    return 0;
}

} // namespace

void add_reproduce(CommandLine& line, Options& options) {
    const auto own = std::make_shared<ReproduceOptions>();
    line.add("reproduce", "Repeat an experiment of the Collective Knowledge report")
        .text("EXPERIMENT", "", own->experiment, "P1 (flags), P2 (KFusion), P3 or P4 (HOG's times), P5 or P6 (trees)")
        .text("--data", "DIR", own->data, "Use the original measurements in place of measuring")
        .text("-o,--output", "FILE", own->page, "The report (default: EXPERIMENT.html)")
        .texts("--dataset", "NAME|FILE", options.datasets,
               "Pictures, or for P2 a recording, in place of the generated ones")
        .texts("--size", "NAME=VALUE", options.sizes, "passes for P1, and blocks for P3 to P6")
        .place_options(options)
        .search_options(options)
        .duration("--time", options.seconds, "Stop measuring after about so long")
        .measuring_options(options)
        .json_option(options.json)
        .runs([&options, own] { return run_experiment(options, *own); });
}

} // namespace paretune::cli
