#include "tuner/cli/commands/simulate.hpp"

#include "support/json.hpp"
#include "tuner/cli/commands/simulated.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wishes.hpp"
#include "tuner/recorded/simulation.hpp"

#include <algorithm>
#include <numeric>

namespace paretune::cli {
namespace {

constexpr std::size_t most_seeds = 10'000;

struct SimulateOptions {
    std::string results;
    std::vector<std::string> priors;
    std::optional<std::size_t> seeds;
    std::optional<std::size_t> batch;
    bool timing = false;
};

/// For 10, 25, 50, 100, 200, 500, ... configurations and for the longest run: the regrets over the runs.
Json regret_by_budget(const recorded::Simulation& simulation, std::span<const recorded::Run> runs) {
    std::size_t longest = 0;
    for (const recorded::Run& run : runs) {
        longest = std::max(longest, run.trials.size());
    }
    std::vector<std::size_t> budgets{10, 25, 50, 100, 200, 500};
    while (budgets.back() < longest) {
        budgets.push_back(10 * budgets[budgets.size() - 3]);
    }
    std::erase_if(budgets, [&](std::size_t budget) { return budget >= longest; });
    budgets.push_back(longest);

    Json rows = Json::array();
    for (const std::size_t budget : budgets) {
        std::vector<double> regrets;
        for (const recorded::Run& run : runs) {
            const auto tried = std::span(run.trials).first(std::min(budget, run.trials.size()));
            regrets.push_back(simulation.regret().after({tried.begin(), tried.end()}));
        }
        const auto count = static_cast<double>(regrets.size());
        rows.push_back({{"budget", budget},
                        {"mean", std::accumulate(regrets.begin(), regrets.end(), 0.0) / count},
                        {"worst", std::ranges::max(regrets)},
                        {"solved", std::ranges::count(regrets, 0.0)}});
    }
    return rows;
}

Json timing_of(std::span<const recorded::Run> runs) {
    double setup = 0;
    double choosing = 0;
    double slowest = 0;
    double choices = 0;
    for (const recorded::Run& run : runs) {
        setup += run.setup_seconds / static_cast<double>(runs.size());
        choosing += run.choosing_seconds;
        slowest = std::max(slowest, run.slowest_seconds);
        choices += static_cast<double>(run.trials.size());
    }
    return {{"setup", setup}, {"mean_choice", choosing / choices}, {"slowest_choice", slowest}};
}

void print_summary(const Json& summary, const Simulated& subject, const Options& options, std::size_t runs) {
    fmt::print("{}: {} configurations", printable(subject.recording.name), subject.recording.rows.size());
    const bool is_pareto = subject.goal.objectives.size() > 1;
    if (is_pareto) {
        fmt::print(", {} on the front", summary["front_size"].get<std::size_t>());
    }
    fmt::print("\n{}, {} {}", options.strategy, runs, runs == 1 ? "run" : "runs");
    if (!subject.priors.empty()) {
        fmt::print(", {} {}", subject.priors.size(), subject.priors.size() == 1 ? "prior" : "priors");
    }
    Table table({"budget", is_pareto ? "mean missing hypervolume" : "mean regret", "worst",
                 is_pareto ? "runs with the whole front" : "runs at the optimum"});
    for (const Json& row : summary["regret"]) {
        table.add({dump(row["budget"]), fmt::format("{:.4f}", row["mean"].get<double>()),
                   fmt::format("{:.4f}", row["worst"].get<double>()), dump(row["solved"])});
    }
    fmt::print("\n\n{}", table.text());
    if (summary.contains("timing")) {
        const auto milliseconds = [&](const char* key) { return 1000 * summary["timing"][key].get<double>(); };
        fmt::print("\nSetting up took {:.1f} ms, a choice {:.2f} ms, and the slowest {:.1f} ms.\n",
                   milliseconds("setup"), milliseconds("mean_choice"), milliseconds("slowest_choice"));
    }
}

void simulate(const Options& given, const SimulateOptions& own) {
    if (own.seeds > most_seeds) {
        throw InputError("--seeds {}: give at most {}", *own.seeds, most_seeds);
    }
    const Simulated subject = read_simulated(given, own.results, own.priors);
    const Options options = with_wishes(given, subject.wishes, static_cast<double>(subject.recording.rows.size()));
    const recorded::Simulation simulation(recorded::pose(subject.recording, subject.goal, subject.priors));
    std::vector<recorded::Run> runs;
    while (runs.size() < own.seeds.value_or(1)) {
        runs.push_back(
            simulation.run({options.strategy, options.budget, own.batch.value_or(1), options.seed + runs.size()}));
    }
    Json summary{{"configurations", subject.recording.rows.size()},
                 {"front_size", simulation.regret().front_size()},
                 {"regret", regret_by_budget(simulation, runs)}};
    // Asked for apart, because all else is the same from one call to the next.
    if (own.timing) {
        summary["timing"] = timing_of(runs);
    }
    if (!options.json) {
        print_summary(summary, subject, options, runs.size());
        return;
    }
    for (std::size_t index = 0; index < runs.size(); ++index) {
        Json configs = Json::array();
        for (const search::Trial* trial : runs[index].trials) {
            configs.push_back(simulation.problem().space.config(trial->point));
        }
        summary["runs"].push_back({{"seed", options.seed + index},
                                   {"regret", simulation.regret().after(runs[index].trials)},
                                   {"configs", std::move(configs)}});
    }
    fmt::print("{}\n", dump(summary));
}

} // namespace

void add_simulate(CommandLine& line, Options& options) {
    const auto own = std::make_shared<SimulateOptions>();
    line.add("simulate", "Run a strategy on a recorded space")
        .text("SPACE", "", options.program, "A result file, or a program whose results are in the store")
        .text("--results", "FILE", own->results, "Take a program's results from this file")
        .search_options(options)
        .count("--seeds", own->seeds, "How many runs, with seeds from --seed up (default: 1)")
        .texts("--prior", "OTHER", own->priors, "Learn from a result file, or from a device or dataset in the store")
        .count("--batch", own->batch, "The most configurations in flight (default: 1)")
        .goal_options(options)
        .place_options(options)
        .texts("--dataset", "NAME|FILE", options.datasets, "The dataset of the stored results")
        .texts("--size", "NAME=VALUE", options.sizes, "A size of the stored results")
        .flag("--timing", own->timing, "Also report how long the choices took")
        .json_option(options.json)
        .runs([&options, own] {
            simulate(options, *own);
            return 0;
        });
}

} // namespace paretune::cli
