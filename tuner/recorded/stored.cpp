#include "tuner/recorded/stored.hpp"

#include "repo/standing.hpp"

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

} // namespace paretune::recorded
