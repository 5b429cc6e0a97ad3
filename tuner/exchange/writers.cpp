#include "tuner/exchange/writers.hpp"

#include "repo/origin_text.hpp"
#include "tuner/campaign/imported.hpp"
#include "tuner/exchange/field_names.hpp"
#include "tuner/exchange/own_json.hpp"
#include "tuner/exchange/units.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace paretune::exchange {
namespace {

constexpr double milliseconds_per_second = 1000;

/// Members as text, in the order added. The first of a name stays.
class Object {
public:
    Object& add(std::string_view key, const Json& value) { return add_text(key, dump(value)); }
    Object& add_text(std::string_view key, std::string_view text) {
        if (keys_.emplace(key).second) {
            members_ += fmt::format("{}{}: {}", members_.empty() ? "" : ", ", dump(key), text);
        }
        return *this;
    }
    std::string text() const { return "{" + members_ + "}"; }

private:
    std::set<std::string> keys_;
    std::string members_;
};

Object config_object(const campaign::Subject& subject, const Bindings& config) {
    Object object;
    for (const space::Parameter& parameter : subject.space.parameters()) {
        if (const auto value = config.find(parameter.name); value != config.end()) {
            object.add(value->first, value->second);
        }
    }
    return object;
}

std::vector<double> milliseconds_of(const repo::Result& result) {
    const auto found = result.samples.find("time");
    std::vector<double> times = found == result.samples.end() ? std::vector<double>() : found->second;
    std::ranges::for_each(times, [](double& time) { time *= milliseconds_per_second; });
    return times;
}

double in_file_unit(std::string_view metric, double value) {
    return is_time(metric) ? value * milliseconds_per_second : value;
}

std::vector<std::string> objective_names(const campaign::Subject& subject) {
    std::vector<std::string> names;
    std::ranges::transform(subject.goal.objectives(), std::back_inserter(names), &program::Objective::metric);
    return names;
}

std::string_view invalidity_of(repo::Status status) {
    constexpr std::array<std::string_view, 6> names{"correct", "correctness", "compile",
                                                    "runtime", "runtime",     "timeout"};
    return names.at(static_cast<std::size_t>(status));
}

std::string t4_entry(const campaign::Subject& subject, const repo::Result& result) {
    // KTT's reader wants these four in every result, and the time as the first measurement.
    Json times{{"compilation", 0.0}, {"framework", 0.0}, {"search_algorithm", 0.0}, {"validation", 0.0}};
    Json measurements = Json::array();
    for (const auto& [metric, value] : result.metrics) {
        const auto cost = std::ranges::find(cost_names, metric, &CostNames::own);
        if (cost != cost_names.end()) {
            times[std::string(cost->t4)] = value * milliseconds_per_second;
        }
        if (cost == cost_names.end() || std::ranges::count(subject.goal.watched(), metric) > 0) {
            measurements.insert(metric == "time" ? measurements.begin() : measurements.end(),
                                Json{{"name", metric},
                                     {"value", in_file_unit(metric, value)},
                                     {"unit", is_time(metric) ? "ms" : ""},
                                     {"type", "Double"}});
        }
    }
    times["compilation_time"] = times["compilation"];
    times["runtimes"] = milliseconds_of(result);
    Object entry;
    entry.add("timestamp", timestamp_text(result.measured_at))
        .add_text("configuration", config_object(subject, result.config).text())
        .add("invalidity", invalidity_of(result.status))
        .add("correctness", result.status == repo::Status::ok ? 1 : 0)
        .add("objectives", objective_names(subject))
        .add("measurements", measurements)
        .add("times", times);
    if (result.status == repo::Status::crashed) {
        entry.add(own_status_key, name_of(result.status));
    }
    return entry.text();
}

/// The values as Python prints them, joined by commas.
std::string cache_key(const campaign::Subject& subject, const Bindings& config) {
    std::string key;
    for (const char* separator = ""; const space::Parameter& parameter : subject.space.parameters()) {
        const Scalar& value = config.at(parameter.name);
        const bool* const truth = std::get_if<bool>(&value);
        key += std::exchange(separator, ",");
        key += truth == nullptr ? to_text(value) : *truth ? "True" : "False";
    }
    return key;
}

/// Up to version 1.3 Kernel Tuner looks for a failure in the objective, and since then in __error__.
void add_failure(const campaign::Subject& subject, std::string_view marker, Object& entry) {
    entry.add("time", marker).add("__error__", marker);
    for (const std::string& objective : objective_names(subject)) {
        entry.add(objective, marker);
    }
}

/// A simulation with a time limit needs these costs in every entry.
std::string close_entry(Object entry, double benchmark_time) {
    return entry.add("compile_time", 0).add("verification_time", 0).add("benchmark_time", benchmark_time).text();
}

std::string cache_entry(const campaign::Subject& subject, const repo::Result& result) {
    Object entry = config_object(subject, result.config);
    const std::vector<double> times = milliseconds_of(result);
    if (result.status == repo::Status::ok) {
        entry.add("time", result.metrics.at("time") * milliseconds_per_second).add("times", times);
    } else {
        add_failure(subject,
                    result.status == repo::Status::build_failed ? "CompilationFailedConfig" : "RuntimeFailedConfig",
                    entry);
        entry.add(own_status_key, name_of(result.status));
    }
    if (result.measured_at != 0) {
        entry.add("timestamp", timestamp_text(result.measured_at));
    }
    for (const auto& [metric, value] : result.metrics) {
        const auto cost = std::ranges::find(cost_names, metric, &CostNames::own);
        entry.add(cost == cost_names.end() ? metric : cost->kernel_tuner, in_file_unit(metric, value));
    }
    return close_entry(std::move(entry), std::accumulate(times.begin(), times.end(), 0.0));
}

/// Nothing unless the sizes are those of a Kernel Tuner problem. It checks the size only if there is one.
Json problem_size(const Bindings& sizes) {
    Json all = Json::array();
    for (const char* name : {"problem_size", "problem_size_x", "problem_size_y", "problem_size_z"}) {
        if (const auto size = sizes.find(name); size != sizes.end()) {
            all.push_back(size->second);
        }
    }
    return all.size() == 1 ? all.front() : all.empty() ? Json() : all;
}

} // namespace

std::string t4_text(const campaign::Subject& subject, const repo::History& history) {
    const repo::Context& context = history.context;
    Json metadata{{"timeunit", "milliseconds"},
                  {"program", context.program},
                  {"dataset", context.dataset},
                  {"sizes", context.sizes},
                  {"device", context.platform.reported_name},
                  {"platform", context.platform.driver},
                  {"timestamp", timestamp_text(history.results.empty() ? 0 : history.results.back().measured_at)},
                  {"origin", origin_text(context.origin)}};
    if (context.origin.kind != repo::Origin::Kind::imported) {
        metadata["autotuner"] = "Paretune";
    }
    if (std::holds_alternative<program::KernelBody>(subject.program.body)) {
        metadata["compute_api"] = "OpenCL";
    }
    std::string text =
        fmt::format("{{\"schema_version\": \"1.0.0\",\n\"metadata\": {},\n\"results\": [", dump(metadata));
    for (const char* separator = "\n"; const repo::Result& result : history.results) {
        text += std::exchange(separator, ",\n") + t4_entry(subject, result);
    }
    return text + "\n]}\n";
}

std::string kernel_tuner_text(const campaign::Subject& subject, const repo::History& history, bool complete) {
    constexpr int most_combinations = 1'000'000;
    const std::vector<space::Parameter>& parameters = subject.space.parameters();
    if (complete && subject.space.cartesian().value > most_combinations) {
        throw InputError("--complete: the values of {} make more than {} combinations; leave the option out",
                         subject.program.name, most_combinations);
    }
    Object values;
    std::vector<std::string> names;
    for (const space::Parameter& parameter : parameters) {
        values.add(names.emplace_back(parameter.name), parameter.values);
    }
    const std::vector<std::string> objectives = objective_names(subject);
    Object head;
    head.add("device_name", history.context.platform.reported_name)
        .add("kernel_name", campaign::kernel_name(subject.program));
    if (const Json size = problem_size(history.context.sizes); !size.is_null()) {
        head.add("problem_size", size);
    }
    head.add("tune_params_keys", names)
        .add_text("tune_params", values.text())
        .add("objective", objectives.size() == 1 ? Json(objectives.front()) : Json(objectives))
        .add("origin", origin_text(history.context.origin));
    std::string text = head.text();
    text.replace(text.size() - 1, 1, ",\n\"cache\": {");

    std::set<std::string> keys;
    for (const repo::Result& result : history.results) {
        const std::string& key = *keys.insert(cache_key(subject, result.config)).first;
        text += fmt::format("\n{}: {},", dump(key), cache_entry(subject, result));
    }
    const space::Space all(space::Definition{parameters});
    for (const auto next = all.walk(); const std::optional<space::Point> point = complete ? next() : std::nullopt;) {
        const Bindings config = all.config(*point);
        if (const std::string key = cache_key(subject, config); !keys.contains(key)) {
            Object entry = config_object(subject, config);
            add_failure(subject, "InvalidConfig", entry);
            text += fmt::format("\n{}: {},", dump(key), close_entry(std::move(entry), 0));
        }
    }
    // Kernel Tuner reopens a cache by cutting off just these three characters.
    return text.replace(text.size() - 1, 1, "}\n}");
}

std::string json_text(std::size_t count, const std::function<repo::History(std::size_t)>& history_at) {
    std::string text = "[";
    for (std::size_t place = 0; place < count; ++place) {
        const auto [context, results] = history_at(place);
        const ResultWriter writer(context);
        for (const repo::Result& result : results) {
            text.append(text.size() == 1 ? "\n" : ",\n").append(writer.text(result));
        }
    }
    text += "\n]\n";
    return text;
}

} // namespace paretune::exchange
