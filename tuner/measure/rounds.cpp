#include "tuner/measure/rounds.hpp"

#include "tuner/measure/statistics.hpp"

#include <algorithm>

namespace paretune::measure {
namespace {

/// These are noisy, and yet are taken only once unless the campaign's first objective needs them.
bool has_single_sample(const Goal& goal, const repo::Result& result) {
    return std::ranges::any_of(std::array{"build_time", "time_with_transfers", "energy"}, [&](const char* metric) {
        const auto figure = result.metrics.find(metric);
        return goal.rests_on(metric, 1) && !result.samples.contains(metric) && figure != result.metrics.end() &&
               figure->second != 0;
    });
}

Runs runs_behind(std::span<const repo::Result> results) {
    Runs runs(results.front().config, results.size());
    for (std::size_t workload = 0; workload < results.size(); ++workload) {
        const repo::Result& result = results[workload];
        const std::size_t count = result.samples.at("time").size();
        for (std::size_t run = 0; run < count; ++run) {
            Sample sample{result.metrics};
            for (const auto& [metric, values] : result.samples) {
                if (values.size() == count) {
                    sample.metrics[metric] = values[run];
                }
            }
            runs.add(workload, std::move(sample));
        }
    }
    return runs;
}

Metrics metrics_of_round(const Goal& goal, std::span<const Sample> samples, std::size_t round) {
    if (const std::size_t count = runs_in_a_round(goal); count > 1) {
        return summary_of(samples.subspan(round * count, count));
    }
    Metrics metrics = with_time(samples[round].metrics, samples[round].metrics.at("time"));
    if (goal.needed().contains("time_variation")) {
        std::vector<double> times;
        std::ranges::transform(samples, std::back_inserter(times), [](auto& one) { return one.metrics.at("time"); });
        metrics["time_variation"] = variation(times);
    }
    return metrics;
}

} // namespace

std::size_t runs_in_a_round(const Goal& goal) {
    return goal.rests_on("time_variation", 1) ? runs_for_variation : 1;
}

std::vector<repo::Costs> costs_of_rounds(const Ledger& ledger, const Runs& runs, std::size_t first) {
    std::vector<repo::Costs> all;
    for (std::size_t round = first; round < runs.rounds() / runs_in_a_round(ledger.goal()); ++round) {
        std::vector<Metrics> measured(ledger.contexts().size());
        for (std::size_t workload = 0; workload < measured.size(); ++workload) {
            measured[workload] = metrics_of_round(ledger.goal(), runs.samples(workload), round);
        }
        std::optional<repo::Costs> costs = ledger.costs_of(runs.config(), std::move(measured));
        if (!costs) {
            return {};
        }
        all.push_back(std::move(*costs));
    }
    return all;
}

std::vector<double> costs_by_round(const Ledger& ledger, std::span<const repo::Result> results) {
    std::vector<double> firsts;
    if (std::ranges::none_of(results, [&](auto& result) { return has_single_sample(ledger.goal(), result); })) {
        std::ranges::transform(costs_of_rounds(ledger, runs_behind(results)), std::back_inserter(firsts),
                               [](const repo::Costs& costs) { return costs.front(); });
    }
    return firsts;
}

} // namespace paretune::measure
