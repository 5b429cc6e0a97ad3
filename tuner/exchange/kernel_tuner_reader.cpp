#include "support/error.hpp"
#include "tuner/exchange/field_names.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/exchange/units.hpp"

#include <algorithm>
#include <numeric>

namespace paretune::exchange {
namespace {

constexpr double cache_units_per_second = 1000;

class CacheReader {
public:
    CacheReader(std::vector<std::string> parameters, Collector& collector) : collector_(&collector) {
        for (std::string& name : parameters) {
            result_.config[std::move(name)];
        }
    }

    void operator()(const Value& entry) {
        result_.status = repo::Status::ok;
        result_.reason.clear();
        result_.metrics.clear();
        result_.measured_at = 0;
        std::erase_if(result_.samples, [](const auto& samples) { return samples.first != "time"; });
        result_.samples["time"].clear();
        std::size_t parameters = 0;
        for (const Value& field : entry.children) {
            if (const auto parameter = result_.config.find(field.key); parameter != result_.config.end()) {
                parameter->second = field.as_scalar();
                ++parameters;
            } else {
                read_field(field);
            }
        }
        if (parameters != result_.config.size()) {
            throw InputError("the entry \"{:.60}\" does not give each of tune_params_keys once; remove it", entry.key);
        }
        if (result_.reason == "InvalidConfig") {
            collector_->skip_ruled_out();
            return;
        }
        if (result_.status != repo::Status::ok) {
            set_failure(result_, own_status(entry[own_status_key].text()).value_or(result_.status), result_.reason);
        } else if (!result_.metrics.contains("time") && entry["time"].is_null()) {
            find_time(result_, *collector_);
        }
        collector_->add(result_);
    }

private:
    void read_field(const Value& field) {
        const std::string_view key = field.key;
        if (const std::optional<double> number = field.number()) {
            const auto cost = std::ranges::find(cost_names, key, &CostNames::kernel_tuner);
            const std::string_view name = cost == cost_names.end() ? key : cost->own;
            result_.metrics.emplace(name, is_time(name) ? *number / cache_units_per_second : *number);
        } else if (key == "times") {
            set_times(result_, field, cache_units_per_second);
        } else if (key == "timestamp") {
            result_.measured_at = parse_timestamp(field.text());
        } else if (field.kind == Value::Kind::list) {
            for (const Value& item : field.children) {
                if (item.number()) {
                    result_.samples[field.key].push_back(*item.number());
                }
            }
        } else if (const std::string_view marker = field.text();
                   key == "__error__" ? !marker.empty() : is_failure_marker(marker)) {
            result_.status =
                marker == "CompilationFailedConfig" ? repo::Status::build_failed : repo::Status::launch_failed;
            result_.reason = marker;
        }
    }

    Collector* collector_;
    repo::Result result_;
};

} // namespace

Bindings problem_sizes(const Value& problem_size) {
    constexpr std::string_view axes = "xyz";
    Bindings sizes;
    const std::span<const Value> all = problem_size.one_or_more();
    for (std::size_t axis = 0; axis < std::min(all.size(), axes.size()) && problem_size.text() != "callable"; ++axis) {
        sizes[all.size() == 1 ? "problem_size" : fmt::format("problem_size_{}", axes[axis])] = all[axis].as_scalar();
    }
    return sizes;
}

void find_time(repo::Result& result, Collector& collector) {
    if (const std::vector<double>& times = result.samples["time"]; !times.empty()) {
        result.metrics["time"] = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
    } else if (const auto whole = result.metrics.find("benchmark_time"); whole != result.metrics.end()) {
        result.metrics["time"] = whole->second;
        collector.note("where it gives no time, the time spent on benchmarking stands in");
    } else {
        throw InputError("a result has neither a time nor a failure; add its \"time\"");
    }
}

EntryReader kernel_tuner_reader(const Value& head, Collector& collector) {
    Setting setting{.context = {.program = std::string(head["kernel_name"].text()),
                                .sizes = problem_sizes(head["problem_size"]),
                                .platform = {.reported_name = std::string(head["device_name"].text())}},
                    .kernel = std::string(head["kernel_name"].text()),
                    .objectives = collector.objectives(head["objective"])};
    for (const Value& name : head["tune_params_keys"].children) {
        setting.order.emplace_back(name.text());
    }
    collector.set_format("kernel-tuner");
    collector.begin(setting);
    return CacheReader(setting.order, collector);
}

} // namespace paretune::exchange
