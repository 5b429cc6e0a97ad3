#include "support/error.hpp"
#include "tuner/exchange/field_names.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/exchange/units.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::exchange {
namespace {

bool is_the_time(const Value& measurement) {
    return measurement["name"].text() == "time" || measurement["name"].text() == "TotalDuration";
}

repo::Status t4_status(std::string_view invalidity) {
    using enum repo::Status;
    static const std::map<std::string_view, repo::Status> statuses{{"correct", ok},
                                                                   {"compile", build_failed},
                                                                   {"runtime", launch_failed},
                                                                   {"correctness", wrong},
                                                                   {"timeout", timeout}};
    const auto status = statuses.find(invalidity);
    if (status == statuses.end()) {
        throw InputError("the invalidity \"{:.40}\" is none of T4's; write correct, compile, runtime, correctness, "
                         "timeout or constraints",
                         invalidity);
    }
    return status->second;
}

class T4Reader {
public:
    T4Reader(const Value& metadata, Collector& collector)
        : collector_(&collector), unit_(metadata["timeunit"].text()),
          is_from_ktt_(metadata["autotuner"].text() == "KTT"),
          setting_{.context = {.program = std::string(metadata["program"].text()),
                               .dataset = std::string(metadata["dataset"].text()),
                               .dataset_hash = std::string(metadata["dataset"].text()),
                               .sizes = bindings_in(metadata["sizes"]),
                               .platform = {.reported_name = std::string(metadata["device"].text()),
                                            .driver = std::string(metadata["platform"].text())}}} {}

    void operator()(const Value& entry) {
        const Value& config = entry["configuration"];
        if (!config.is_object()) {
            throw InputError("a result has no \"configuration\", so this is not T4");
        }
        if (setting_.order.empty()) {
            std::ranges::transform(config.children, std::back_inserter(setting_.order), &Value::key);
            setting_.objectives = collector_->objectives(entry["objectives"]);
            collector_->begin(setting_);
        }
        const std::string_view invalidity = entry["invalidity"].text();
        if (invalidity == "constraints") {
            collector_->skip_ruled_out();
            return;
        }
        repo::Result result{.config = bindings_in(config), .measured_at = parse_timestamp(entry["timestamp"].text())};
        for (auto& [name, value] : result.config) {
            // One of its revisions quotes every value.
            value = is_from_ktt_ && !to_number(value) ? typed(to_text(value)) : value;
        }
        const bool states_time = read_figures(entry, result);
        if (const repo::Status status = t4_status(invalidity); status != repo::Status::ok) {
            set_failure(result, own_status(entry[own_status_key].text()).value_or(status),
                        fmt::format("its invalidity is \"{}\"", invalidity));
        } else if (!states_time) {
            find_time(result, *collector_);
        }
        collector_->add(result);
    }

private:
    /// Whether the time is among the measurements.
    bool read_figures(const Value& entry, repo::Result& result) {
        const std::vector<Value>& measurements = entry["measurements"].children;
        const auto time = std::ranges::find_if(measurements, is_the_time);
        const std::string_view own_unit = time == measurements.end() ? "" : (*time)["unit"].text();
        if (unit_.empty()) {
            unit_ = own_unit;
        }
        const bool needs_unit = !unit_.empty() || entry["invalidity"].text() == "correct";
        const double file_unit = needs_unit ? collector_->units_per_second(unit_, "milliseconds") : NAN;
        for (const Value& measurement : measurements) {
            const std::string name(is_the_time(measurement) ? "time" : measurement["name"].text());
            const std::string_view unit = measurement["unit"].text();
            const double scale = name == "time" && !unit.empty()
                                     ? collector_->units_per_second(unit, "")
                                     : per_second(unit).value_or(is_time(name) ? file_unit : 1);
            if (const std::optional<double> value = measurement["value"].number(); value && !name.empty()) {
                result.metrics.emplace(name, *value / scale);
            }
            for (const Value& item : measurement["value"].children) {
                result.samples[name].push_back(item.number().value_or(NAN) / scale);
            }
        }
        for (const Value& cost : entry["times"].children) {
            if (cost.key == "runtimes") {
                set_times(result, cost, file_unit);
            } else if (const std::optional<double> value = cost.number()) {
                const auto names = std::ranges::find(
                    cost_names, cost.key == "compilation_time" ? "compilation" : cost.key, &CostNames::t4);
                result.metrics.emplace(names == cost_names.end() ? cost.key + "_time" : std::string(names->own),
                                       *value / file_unit);
            }
        }
        return time != measurements.end() && (*time)["value"].children.empty();
    }

    Collector* collector_;
    /// The metadata's, or else that of the first time that has one.
    std::string unit_;
    bool is_from_ktt_;
    Setting setting_;
};

} // namespace

Bindings bindings_in(const Value& object) {
    Bindings bindings;
    for (const Value& member : object.children) {
        bindings[member.key] = member.as_scalar();
    }
    return bindings;
}

EntryReader t4_reader(const Value& head, Collector& collector) {
    collector.set_format("t4");
    return T4Reader(head["metadata"], collector);
}

} // namespace paretune::exchange
