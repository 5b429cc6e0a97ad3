#include "tuner/exchange/collector.hpp"

#include "repo/result_json.hpp"
#include "support/error.hpp"
#include "tuner/exchange/units.hpp"
#include "tuner/recorded/cells.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace paretune::exchange {
namespace {

constexpr std::size_t most_contexts = 10'000;
constexpr std::size_t most_names = 4096;
constexpr std::size_t most_notes = 20;
constexpr std::size_t longest_name = 100;

/// Kernel Tuner once wrote 1e20 ms for a failure.
bool is_possible_time(double seconds) {
    return seconds > 0 && seconds < 1e9;
}

/// The program and the device that a file's name suggests: both parts of PROGRAM-DEVICE.csv, or else the whole name.
std::pair<std::string, std::string> names_in(const std::filesystem::path& path) {
    std::filesystem::path name = (path.has_filename() ? path : path.parent_path()).filename();
    for (const std::string_view ending : {"gz", "json", "t4", "csv", "tsv", "txt"}) {
        name = recorded::folded(name.extension().string()) == ending ? name.stem() : name;
    }
    std::string stem = name.string().substr(0, longest_name);
    stem.resize(stem.size() - (stem.size() > 3 && stem.ends_with("_T4") ? 3 : 0));
    const std::size_t dash = stem.find('-');
    const bool has_two_parts = dash != std::string::npos && dash == stem.rfind('-') && dash > 0 && !stem.ends_with('-');
    return has_two_parts ? std::pair(stem.substr(0, dash), stem.substr(dash + 1)) : std::pair(stem, stem);
}

bool is_gain(std::string_view metric) {
    const std::string name = recorded::folded(metric);
    const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    return metric.ends_with("/s") || metric.ends_with("/W") || metric.ends_with("/J") || metric.ends_with("_per_s") ||
           std::ranges::any_of(std::array{"score", "fitness", "flops", "fps", "throughput", "bandwidth", "accuracy",
                                          "speedup", "efficiency"},
                               has);
}

} // namespace

Collector::Collector(std::filesystem::path path, const Labels& labels, const ResultTaker& take)
    : path_(std::move(path)), labels_(labels), take_(take) {
    if (!labels.time_unit.empty() && !per_second(labels.time_unit)) {
        throw InputError("--time-unit {}: give s, ms, us or ns", labels.time_unit);
    }
}

void Collector::note(std::string text) {
    if (reading_.notes.size() < most_notes && std::ranges::count(reading_.notes, text) == 0) {
        reading_.notes.push_back(std::move(text));
    }
}

double Collector::units_per_second(std::string_view unit, std::string_view assumed) {
    if (unit.empty() && labels_.time_unit.empty()) {
        note(
            fmt::format("it gives no unit for its times, so they are taken as {}; --time-unit names another", assumed));
    }
    const std::optional<double> count = per_second(!unit.empty()               ? unit
                                                   : labels_.time_unit.empty() ? assumed
                                                                               : labels_.time_unit);
    if (!count) {
        throw InputError("\"{:.40}\" is no known unit of time; write seconds, milliseconds or microseconds", unit);
    }
    return *count;
}

std::vector<std::pair<std::string, bool>> Collector::objectives(const Value& names) {
    std::vector<std::pair<std::string, bool>> found;
    for (const Value& name : names.one_or_more()) {
        const std::string metric(name.text() == "TotalDuration" ? "time" : name.text());
        if (metric.empty() || std::ranges::count(found, metric, &std::pair<std::string, bool>::first) > 0) {
            continue;
        }
        const bool maximize = found.emplace_back(metric, is_gain(metric)).second;
        if (metric != "time") {
            note(fmt::format("its objective {} is taken to be {}; `best --{}` asks for the opposite", metric,
                             maximize ? "maximized" : "minimized", maximize ? "minimize" : "maximize"));
        }
    }
    return found;
}

void Collector::set_format(std::string format) {
    if (!labels_.format.empty() && labels_.format != format) {
        throw InputError("its format is {}, and not {}; leave --format out, or name another file", format,
                         labels_.format);
    }
    reading_.format = std::move(format);
}

void Collector::begin(Setting setting) {
    setting_ = std::move(setting);
    context_ = nullptr;
}

void Collector::name(repo::Context& context) {
    if (!labels_.program.empty()) {
        context.program = labels_.program;
    } else if (context.program.empty()) {
        context.program = names_in(path_).first;
        note(fmt::format("it names no program, so \"{}\" is taken from the file's name; --program gives another",
                         context.program));
    }
    if (context.program.empty() || context.program.size() > longest_name ||
        std::ranges::any_of(context.program, [](unsigned char byte) { return byte < ' ' || byte == 127; })) {
        throw InputError("a program's name is one line of 1 to {} characters; give one with --program", longest_name);
    }
    repo::Platform& platform = context.platform;
    if (!labels_.device.empty()) {
        platform.reported_name = labels_.device;
        platform.device.clear();
    } else if (platform.reported_name.empty() && platform.device.empty()) {
        platform.reported_name = names_in(path_).second;
        note(fmt::format("it names no device, so \"{}\" is taken from the file's name; --device gives another",
                         platform.reported_name));
    }
    platform.device = platform.device.empty() ? repo::canonical_device_name(platform.reported_name) : platform.device;
}

void Collector::enter_context(const Bindings& config) {
    names_.clear();
    std::ranges::copy(config | std::views::keys, std::back_inserter(names_));
    repo::Context context = setting_.context;
    name(context);
    if (context.fingerprint.empty() ||
        context.fingerprint == repo::imported_fingerprint(setting_.context.program, names_)) {
        context.fingerprint = repo::imported_fingerprint(context.program, names_);
    }
    context.origin = {repo::Origin::Kind::imported, reading_.format + context.origin.source};
    std::string key = dump(Json::array({context.fingerprint, context.program, context.dataset, context.dataset_hash,
                                        context.sizes, context.platform, context.origin.source}));
    context_ = &contexts_.try_emplace(std::move(key), std::move(context)).first->second;
    if (contexts_.size() > most_contexts) {
        throw InputError("more than {} different programs, devices and sizes; split the file", most_contexts);
    }
    const auto [entry, is_new] = reading_.synopses.try_emplace(context_->fingerprint);
    synopsis_ = &entry->second;
    if (is_new) {
        *synopsis_ = {.kernel = setting_.kernel, .objectives = setting_.objectives};
        for (const std::string& parameter : setting_.order) {
            if (config.contains(parameter) && synopsis_->values.try_emplace(parameter).second) {
                synopsis_->order.push_back(parameter);
            }
        }
    }
}

void Collector::make_possible(repo::Result& result) {
    std::erase_if(result.metrics, [](const auto& metric) { return !std::isfinite(metric.second); });
    for (auto& [metric, values] : result.samples) {
        const bool is_time = metric == "time";
        std::erase_if(values, [&](double value) { return is_time ? !is_possible_time(value) : !std::isfinite(value); });
    }
    const auto time = result.metrics.find("time");
    if (time == result.metrics.end() || !is_possible_time(time->second)) {
        if (result.status == repo::Status::ok) {
            set_failure(result, repo::Status::launch_failed, "the file gives it no possible time");
            note("results without a positive time count as failures");
        }
        result.metrics.erase("time");
        result.samples.erase("time");
    } else if (std::vector<double>& times = result.samples["time"]; times.empty()) {
        times.push_back(time->second);
    } else if (times.size() > 1) {
        const auto [least, most] = std::ranges::minmax(times);
        result.metrics.try_emplace("time_min", least);
        result.metrics.try_emplace("time_variation", (most - least) / least);
    }
}

void Collector::add(repo::Result& result) {
    if (result.config.size() > most_names ||
        (synopsis_ != nullptr && synopsis_->metrics.size() + synopsis_->order.size() > most_names)) {
        throw InputError("more than {} parameters and metrics; leave some out", most_names);
    }
    if (context_ == nullptr || !std::ranges::equal(result.config | std::views::keys, names_)) {
        enter_context(result.config);
    }
    make_possible(result);
    synopsis_->add(result);
    take_(*context_, result);
}

Reading Collector::finish() && {
    if (ruled_out_ > 0) {
        note(fmt::format("it lists {} configurations as ruled out, which are no results", ruled_out_));
    }
    if (contexts_.empty()) {
        note("it holds no results");
    }
    for (repo::Synopsis& synopsis : reading_.synopses | std::views::values) {
        std::erase_if(synopsis.objectives, [&](const auto& one) { return !synopsis.metrics.contains(one.first); });
    }
    return std::move(reading_);
}

void set_times(repo::Result& result, const Value& list, double per_second) {
    std::vector<double>& times = result.samples["time"];
    times.clear();
    for (const Value& time : list.one_or_more()) {
        times.push_back(time.number().value_or(0) / per_second);
    }
}

void set_failure(repo::Result& result, repo::Status status, std::string_view reason) {
    result.status = status;
    result.reason = reason;
    result.metrics.erase("time");
}

} // namespace paretune::exchange
