#include "tuner/recorded/stored.hpp"

#include "repo/standing.hpp"
#include "tuner/campaign/imported.hpp"

#include <algorithm>
#include <limits>

namespace paretune::recorded {

Recording from_history(const campaign::Subject& subject, const repo::History& history) {
    const repo::Context& context = history.context;
    Recording recording{.name = fmt::format("{} on {}", subject.program.name, context.platform.device),
                        .parameters = subject.space.parameters(),
                        .sizes = context.sizes};
    for (const std::string& name : subject.goal.watched()) {
        recording.metrics.push_back({name});
    }
    for (const repo::Result* result : repo::standing_results(history.results)) {
        std::optional<space::Point> point = subject.space.find(result->config);
        if (!point) {
            continue;
        }
        Recording::Row& row = recording.rows.emplace_back(Recording::Row{std::move(*point)});
        if (result->status == repo::Status::ok) {
            Metrics metrics = subject.goal.derive(result->metrics, result->config, context.sizes);
            for (const std::string& name : subject.goal.watched()) {
                row.values.push_back(metrics.try_emplace(name, std::numeric_limits<double>::quiet_NaN()).first->second);
            }
        }
    }
    return recording;
}

Recording from_history(const repo::Synopsis& synopsis, const repo::History& history) {
    const repo::Context& context = history.context;
    Recording recording{.name = fmt::format("{} on {}", context.program, context.platform.device),
                        .parameters = campaign::parameters_of(synopsis),
                        .sizes = context.sizes};
    for (const std::string& name : synopsis.metrics) {
        recording.metrics.push_back({name});
    }
    for (const repo::Result* result : repo::standing_results(history.results)) {
        Recording::Row row;
        for (const auto& [name, values, is_flag, clock] : recording.parameters) {
            if (const auto value = result->config.find(name); value != result->config.end()) {
                row.point.push_back(std::ranges::lower_bound(values, value->second) - values.begin());
            }
        }
        for (const Metric& metric :
             result->status == repo::Status::ok ? std::span(recording.metrics) : std::span<Metric>()) {
            const auto value = result->metrics.find(metric.name);
            row.values.push_back(value == result->metrics.end() ? std::numeric_limits<double>::quiet_NaN()
                                                                : value->second);
        }
        if (row.point.size() == recording.parameters.size() && result->config.size() == row.point.size()) {
            recording.rows.push_back(std::move(row));
        }
    }
    return recording;
}

} // namespace paretune::recorded
