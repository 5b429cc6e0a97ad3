#include "support/error.hpp"
#include "tuner/exchange/field_names.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/exchange/units.hpp"
#include "tuner/recorded/cells.hpp"

#include <cmath>

namespace paretune::exchange {
namespace {

repo::Status status_of(std::string_view status) {
    using enum repo::Status;
    return status == "Ok"                  ? ok
           : status == "CompilationFailed" ? build_failed
           : status == "ValidationFailed"  ? wrong
                                           : launch_failed;
}

/// Of several launches, the energy adds up and the first gives the rest.
void read_launch(const Value& launch, double per_second, Metrics& metrics) {
    if (const std::optional<double> joules = launch["EnergyConsumption"].number()) {
        metrics["energy"] += *joules;
    }
    if (const std::optional<double> milliwatts = launch["PowerUsage"].number()) {
        metrics.emplace("power", *milliwatts / 1000);
    }
    if (const std::optional<double> overhead = launch["CompilationOverhead"].number()) {
        metrics.emplace("build_time", *overhead / per_second);
    }
    for (const Value& figure : launch["CompilationData"].children) {
        metrics.emplace(figure.key, figure.number().value_or(NAN));
    }
    for (const Value& counter : launch["ProfilingData"]["Counters"].children) {
        metrics.emplace(counter["Name"].text(), counter["Value"].number().value_or(NAN));
    }
}

/// A file may hold several kernels. Where they share a program name, each but the first counts as a dataset.
class Kernels {
public:
    Kernels(repo::Context context, Collector& collector) : context_(std::move(context)), collector_(&collector) {}

    void enter(std::string_view kernel, std::string_view program, std::vector<std::string> order) {
        if (current_ == kernel) {
            return;
        }
        Setting setting{context_, std::string(kernel), std::move(order)};
        setting.context.program = program;
        if (first_ && first_ != kernel && (!collector_->labels().program.empty() || program != kernel)) {
            setting.context.dataset = kernel;
            setting.context.dataset_hash = kernel;
        }
        first_ = first_.value_or(setting.kernel);
        current_ = kernel;
        collector_->begin(std::move(setting));
    }

private:
    repo::Context context_;
    Collector* collector_;
    std::optional<std::string> first_;
    std::optional<std::string> current_;
};

} // namespace

EntryReader ktt_reader(const Value& head, Collector& collector) {
    const Value& metadata = head["Metadata"];
    collector.set_format("ktt");
    Kernels kernels({.platform = {.reported_name = std::string(metadata["Device"].text()),
                                  .driver = std::string(metadata["Platform"].text())}},
                    collector);
    return [&collector, kernels, unit = std::string(metadata["TimeUnit"].text()),
            when = parse_timestamp(metadata["Timestamp"].text())](const Value& entry) mutable {
        const std::string_view status = entry["Status"].text();
        if (status.empty() || entry["Configuration"].kind != Value::Kind::list) {
            throw InputError(R"(a result lacks its "Status" or its "Configuration", so this is not KTT's output)");
        }
        repo::Result result{.measured_at = parse_timestamp(entry["Timestamp"].text())};
        result.measured_at = result.measured_at == 0 ? when : result.measured_at;
        std::vector<std::string> order;
        for (const Value& pair : entry["Configuration"].children) {
            result.config[order.emplace_back(pair["Name"].text())] = pair["Value"].as_scalar();
        }
        // Its T1 loader labels a kernel with the function's name and this ending.
        std::string_view kernel = entry["KernelName"].text();
        kernel.remove_suffix(kernel.size() > 7 && kernel.ends_with("_kernel") ? 7 : 0);
        kernels.enter(kernel, kernel, std::move(order));

        const double per_second = collector.units_per_second(unit, "milliseconds");
        result.metrics["time"] = entry["TotalDuration"].number().value_or(0) / per_second;
        for (const CostNames& cost : cost_names) {
            if (const std::optional<double> value = entry[cost.ktt].number()) {
                result.metrics.emplace(cost.own, *value / per_second);
            }
        }
        for (const Value& launch : entry["ComputationResults"].children) {
            read_launch(launch, per_second, result.metrics);
        }
        if (status != "Ok") {
            set_failure(result, status_of(status), status);
        }
        collector.add(result);
    };
}

EntryReader clblast_reader(const Value& head, Collector& collector) {
    const auto text = [&](std::string_view key) { return std::string(head[key].text()); };
    const std::optional<double> units = to_number(typed(text("device_compute_units")));
    repo::Context context{
        .platform = {.kind = recorded::folded(text("device_type")),
                     .vendor = text("device_vendor"),
                     .reported_name = text(head["device"].is_null() ? "clblast_device_name" : "device"),
                     .driver = text("platform_version"),
                     .compute_units = std::llround(std::clamp(units.value_or(0), 0.0, 1e9))}};
    for (const Value& member : head.children) {
        if (member.key.starts_with("arg_") || member.key == "precision") {
            context.sizes[member.key.substr(member.key == "precision" ? 0 : 4)] = typed(to_text(member.as_scalar()));
        }
    }
    collector.set_format("clblast");
    return [&collector, kernels = Kernels(context, collector),
            family = text("kernel_family")](const Value& entry) mutable {
        if (!entry["parameters"].is_object() || !entry["time"].number()) {
            throw InputError(R"(a result lacks its "parameters" or its "time", so this is not CLBlast's output)");
        }
        kernels.enter(entry["kernel"].text(), family, {});
        repo::Result result{.config = bindings_in(entry["parameters"]),
                            .metrics = {{"time", *entry["time"].number() / 1000}}};
        collector.add(result);
    };
}

} // namespace paretune::exchange
