#include "support/error.hpp"
#include "support/suggest.hpp"
#include "tuner/exchange/ck_experiment.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/recorded/cells.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace paretune::exchange {
namespace {

std::string first_of(const Bindings& bindings, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        if (const auto found = bindings.find(name); found != bindings.end()) {
            return to_text(found->second);
        }
    }
    return "";
}

/// CK gives no characteristic a role. Failing its usual names, the time is one that is called a time or is named
/// after the kind of device, and of several the least: the kernel without what surrounds it.
std::string choose_time(const CkExperiment& experiment, const std::string& kind, Collector& collector) {
    std::map<std::string, double> least;
    for (const CkPoint& point : experiment.points) {
        for (const auto& [name, values] : point.characteristics) {
            if (point.status == repo::Status::ok) {
                double& lowest = least.try_emplace(name, values.front()).first->second;
                lowest = std::min(lowest, std::ranges::min(values));
            }
        }
    }
    const std::string& wanted = collector.labels().time_metric;
    for (const char* usual : {"run_execution_time_kernel_0", "run_execution_time", "execution_time", "time"}) {
        if (least.empty() || least.contains(wanted.empty() ? usual : wanted)) {
            return wanted.empty() ? usual : wanted;
        }
    }
    std::vector<std::string> positive;
    std::string chosen;
    for (const auto& [name, lowest] : least | std::views::filter([](const auto& one) { return one.second > 0; })) {
        positive.push_back(name);
        const bool suits = name.find("time") != std::string::npos || (!kind.empty() && name.starts_with(kind));
        chosen = suits && !name.starts_with("compil") && (chosen.empty() || lowest < least[chosen]) ? name : chosen;
    }
    if (chosen.empty() || !wanted.empty()) {
        throw InputError("{}: {} has no characteristic \"{}\"; name its time with --time-metric: {}",
                         collector.path().string(), experiment.name, wanted.empty() ? "time" : wanted,
                         suggest(wanted, positive));
    }
    collector.note(
        fmt::format("no characteristic is named as its time, so {} serves; --time-metric names another", chosen));
    return chosen;
}

repo::Result result_of(CkPoint point, const std::string& time, double per_second) {
    repo::Result result{.config = std::move(point.choices),
                        .status = point.status,
                        .reason = std::move(point.reason),
                        .samples = std::move(point.characteristics),
                        .measured_at = point.measured_at};
    if (const auto times = result.samples.find(time);
        times != result.samples.end() && point.status == repo::Status::ok) {
        std::vector<double> seconds = times->second;
        std::ranges::for_each(seconds, [&](double& value) { value /= per_second; });
        result.samples["time"] = std::move(seconds);
    }
    for (auto& [name, values] : result.samples) {
        if (std::erase_if(values, [](double value) { return !std::isfinite(value); }); !values.empty()) {
            result.metrics.emplace_hint(result.metrics.end(), name, measure::median(values));
        }
    }
    return result;
}

void read_experiment(CkExperiment experiment, Collector& collector) {
    const Bindings& meta = experiment.meta;
    Setting setting{.context = {.program = first_of(meta, {"program_name", "program_uoa", "benchmark_name"}),
                                .dataset = experiment.name,
                                .platform = {.kind = recorded::folded(first_of(meta, {"device_type"})),
                                             .vendor = first_of(meta, {"device_vendor"}),
                                             .reported_name = first_of(meta, {"device_name", "gpgpu_name", "gpu_name",
                                                                              "cpu_name", "plat_name"})}},
                    .kernel = first_of(meta, {"kernel_name"})};
    const std::string time = choose_time(experiment, setting.context.platform.kind, collector);
    const std::string& unit = collector.labels().time_unit;
    const double per_second = collector.units_per_second(unit.empty() ? "s" : unit, "");

    const bool has_choices = std::ranges::any_of(experiment.points, [](auto& one) { return !one.choices.empty(); });
    // CK leaves out a choice that was not made, such as a flag that is off.
    Bindings unset;
    for (CkPoint& point : experiment.points) {
        if (!has_choices) {
            point.choices = std::exchange(point.features, {});
            collector.note("it records no choices, so each point's features serve as its configuration");
        }
        std::erase_if(point.features, [](const auto& feature) { return !to_number(feature.second); });
        for (const std::string& name : point.choices | std::views::keys) {
            unset.try_emplace(name, "");
        }
    }
    collector.begin(setting);
    for (CkPoint& point : experiment.points) {
        if (point.features != setting.context.sizes) {
            setting.context.sizes = point.features;
            collector.begin(setting);
        }
        point.choices.insert(unset.begin(), unset.end());
        repo::Result result = result_of(std::move(point), time, per_second);
        collector.add(result);
    }
}

} // namespace

void read_ck_results(Collector& collector) {
    collector.set_format("ck");
    for (CkExperiment& experiment : read_ck(collector.path())) {
        read_experiment(std::move(experiment), collector);
    }
}

} // namespace paretune::exchange
