#include "tuner/cli/query.hpp"

#include "tuner/cli/settings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"

namespace paretune::cli {

Query query_store(const campaign::Subject& subject, const Options& options) {
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    Query query{stored_histories(store, subject, scope_of(options))};
    if (query.histories.empty()) {
        const std::size_t outdated = store.count_outdated(subject.program.name, subject.program.fingerprint);
        const bool is_narrowed = !options.devices.empty() || scope_of(options).names_inputs;
        query.why_empty =
            fmt::format("{} holds no results of {}{}{}; run `{}`", store.file().string(), subject.program.name,
                        is_narrowed ? " for this device, dataset and size" : "",
                        outdated > 0 ? fmt::format(" as it is now (it has {} of other versions)", outdated) : "",
                        command_text("tune", options));
    }
    return query;
}

std::string results_table(const campaign::Subject& subject, std::span<const repo::Result> results) {
    std::vector<std::string> metrics = subject.goal.watched();
    std::erase_if(metrics, [](const std::string& metric) { return metric == "time"; });
    std::vector<std::string> headings{"id", "status"};
    headings.insert(headings.end(), metrics.begin(), metrics.end());
    headings.insert(headings.end(), {"median", "min", "expected", "variation", "runs", "configuration"});
    metrics.insert(metrics.end(), {"time", "time_min", "time_expected", "time_variation"});
    Table table(headings);
    for (const repo::Result& result : results) {
        std::vector<std::string> cells{result.id.substr(0, 10), std::string(name_of(result.status))};
        for (const std::string& metric : metrics) {
            // One unit for all the times, and for each other column.
            const auto like = results.front().metrics.find(metric.starts_with("time") ? "time" : metric);
            const auto found = result.metrics.find(metric);
            cells.push_back(found == result.metrics.end()
                                ? ""
                                : metric_text(metric, found->second,
                                              (like == results.front().metrics.end() ? found : like)->second));
        }
        const bool is_ok = result.status == repo::Status::ok;
        cells.push_back(is_ok ? std::to_string(result.samples.at("time").size()) : "");
        cells.push_back(config_text(subject.program, result.config) + (is_ok ? "" : "  (" + result.reason + ")"));
        table.add(std::move(cells));
    }
    return table.text("  ");
}

} // namespace paretune::cli
