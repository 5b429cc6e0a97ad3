#include "support/error.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/exchange/units.hpp"
#include "tuner/recorded/cells.hpp"
#include "tuner/recorded/csv_file.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::exchange {
namespace {

/// A column of words is no metric. One slip in a column of numbers must not lose the column, though.
void check_metrics(const recorded::Recording& table, Collector& collector) {
    for (std::size_t index = 1; index < table.metrics.size(); ++index) {
        const auto has_number = [&](const auto& row) { return !row.values.empty() && !std::isnan(row.values[index]); };
        if (std::ranges::none_of(table.rows, has_number)) {
            collector.note(fmt::format("the column {} holds no numbers, and is left out", table.metrics[index].name));
        } else if (!table.metrics[index].fault.empty()) {
            throw InputError("{}", table.metrics[index].fault);
        }
    }
}

} // namespace

void read_csv_results(Collector& collector) {
    collector.set_format("csv");
    const std::vector<recorded::Table> tables = recorded::read_tables(collector.path());
    for (const auto& [table, context, time_heading] : tables) {
        if (tables.size() == 1 || std::ranges::any_of(table.metrics, [](auto& one) { return !one.fault.empty(); })) {
            check_metrics(table, collector);
        }
        // Only an export has an origin, and its times are seconds.
        const std::string& origin = context.origin.source;
        const bool states_unit = recorded::folded(time_heading) != "time";
        const double per_second = collector.units_per_second(states_unit || !origin.empty() ? "s" : "", "seconds");
        Setting setting{context};
        setting.context.dataset_hash = context.dataset;
        setting.context.origin.source = origin.empty() || origin == "own" ? "" : " of results " + origin;
        std::ranges::transform(table.parameters, std::back_inserter(setting.order), &space::Parameter::name);
        collector.begin(setting);
        for (const recorded::Recording::Row& row : table.rows) {
            repo::Result result{.measured_at = parse_timestamp(row.measured_at)};
            for (std::size_t index = 0; index < row.point.size(); ++index) {
                result.config[table.parameters[index].name] = table.parameters[index].values[row.point[index]];
            }
            for (std::size_t index = 0; index < row.values.size(); ++index) {
                result.metrics[table.metrics[index].name] = row.values[index] / (index == 0 ? per_second : 1);
            }
            if (time_heading != "time") {
                result.metrics.erase(time_heading);
            }
            if (row.values.empty()) {
                set_failure(result, row.failure, "the table lists it as failed");
            }
            collector.add(result);
        }
    }
}

} // namespace paretune::exchange
