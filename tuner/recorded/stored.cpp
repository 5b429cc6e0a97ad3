#include "tuner/recorded/stored.hpp"

#include "repo/standing.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace paretune::recorded {
namespace {

/// The configuration, the sizes, and the metrics both measured and derived.
Bindings all_figures(const program::Program& program, const repo::Result& result, Bindings figures) {
    figures.insert(result.config.begin(), result.config.end());
    figures.insert(result.metrics.begin(), result.metrics.end());
    for (const auto& [name, formula] : program.metrics) {
        try {
            if (std::ranges::all_of(formula.variables(), [&](const auto& read) { return figures.contains(read); })) {
                figures[name] = formula.evaluate(figures);
            }
        } catch (const expression::EvaluationError&) {
            figures.erase(name);
        }
    }
    return figures;
}

} // namespace

Recording from_history(const program::Program& program, const repo::History& history) {
    const repo::Context& context = history.context;
    Recording recording{.name = fmt::format("{} on {}", program.name, context.platform.device),
                        .parameters = program.space.parameters,
                        .sizes = context.sizes};
    const std::vector<const repo::Result*> results = repo::standing_results(history.results);
    std::set<std::string> names;
    for (const repo::Result* result : results) {
        for (const auto& metric : result->metrics) {
            names.insert(metric.first);
        }
    }
    for (const program::DerivedMetric& metric : program.metrics) {
        names.insert(metric.name);
    }
    for (const std::string& name : names) {
        recording.metrics.push_back({name});
    }

    const space::Space space(program.space, std::span(&context.sizes, 1));
    for (const repo::Result* result : results) {
        std::optional<space::Point> point = space.find(result->config);
        if (!point) {
            continue;
        }
        Recording::Row& row = recording.rows.emplace_back(Recording::Row{std::move(*point)});
        if (result->status == repo::Status::ok) {
            const Bindings figures = all_figures(program, *result, context.sizes);
            for (const std::string& name : names) {
                const auto figure = figures.find(name);
                const auto number = figure == figures.end() ? std::nullopt : to_number(figure->second);
                row.values.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
            }
        }
    }
    return recording;
}

} // namespace paretune::recorded
