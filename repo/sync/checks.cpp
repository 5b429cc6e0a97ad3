#include "repo/sync/checks.hpp"

#include "repo/sync/messages.hpp"

#include <algorithm>
#include <array>
#include <chrono>

namespace paretune::sync {
namespace {

constexpr std::size_t longest_name = 200;
constexpr std::size_t longest_value = 2000;
constexpr std::size_t longest_hash = 64;
constexpr std::size_t longest_nickname = 60;
constexpr std::int64_t day = 86'400'000'000;
/// Seconds: a picosecond, and four months.
constexpr double least_time = 1e-12;
constexpr double most_time = 1e7;

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> reason, Args&&... args) {
    if (!holds) {
        throw Refusal(status::impossible, fmt::format(reason, std::forward<Args>(args)...));
    }
}

/// Whether UTF-8 text holds what a terminal obeys, or what turns the text around it backwards.
bool has_controls(std::string_view text) {
    for (std::size_t n = 0; n < text.size(); ++n) {
        const auto within = [&](std::string_view first, std::string_view last) {
            const std::string_view character = text.substr(n, first.size());
            return character >= first && character <= last;
        };
        const auto byte = static_cast<unsigned char>(text[n]);
        if (byte < ' ' ||
            (byte > '~' && (within("\x7f", "\x7f") || within("\u0080", "\u009f") ||
                            within("\xe2\x80\xa8", "\xe2\x80\xae") || within("\xe2\x81\xa6", "\xe2\x81\xa9")))) {
            return true;
        }
    }
    return false;
}

void check_text(std::string_view what, std::string_view text, std::size_t least, std::size_t most) {
    require(text.size() >= least && text.size() <= most && !has_controls(text),
            "{} must be one line of {} to {} bytes, without control characters", what, least, most);
}

void check_hash(std::string_view what, std::string_view text) {
    const auto is_plain = [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z'); };
    require(text.size() <= longest_hash && std::ranges::all_of(text, is_plain), "{} is not a hash", what);
}

void check_bindings(const Bindings& bindings) {
    for (const auto& [name, value] : bindings) {
        check_text("a parameter's or size's name", name, 1, longest_name);
        if (const auto* text = std::get_if<std::string>(&value)) {
            check_text("a parameter's or size's value", *text, 0, longest_value);
        }
    }
}

void check_figure(std::string_view metric, double value) {
    using namespace std::string_view_literals;
    constexpr std::array times{"time"sv, "time_min"sv, "time_expected"sv};
    constexpr std::array amounts{"time_variation"sv, "time_with_transfers"sv, "wall_time"sv,
                                 "build_time"sv,     "binary_size"sv,         "peak_memory"sv};
    if (std::ranges::count(times, metric) > 0) {
        require(value >= least_time && value <= most_time,
                "an impossible {}: it must lie between {:g} and {:g} seconds", metric, least_time, most_time);
    } else if (value < 0) {
        require(std::ranges::count(amounts, metric) == 0, "an impossible {}: it is negative", metric);
    }
}

void check_figures(const repo::Result& result) {
    for (const auto& [metric, value] : result.metrics) {
        check_text("a metric's name", metric, 1, longest_name);
        check_figure(metric, value);
    }
    for (const auto& [metric, values] : result.samples) {
        require(!values.empty() && result.metrics.contains(metric), "samples must be of a metric, and at least one");
        for (const double value : values) {
            check_figure(metric, value);
        }
    }
    const auto times = result.samples.find("time");
    require(times != result.samples.end(), "a successful result needs samples of its time");
    for (const std::string_view metric : {"time_min", "time_expected", "time_variation"}) {
        require(result.metrics.contains(metric), "a successful result needs the metric {}", metric);
    }
    const auto [least, most] = std::ranges::minmax(times->second);
    for (const std::string_view metric : {"time", "time_min"}) {
        const double value = result.metrics.find(metric)->second;
        require(value >= least && value <= most, "an impossible {}: it lies outside its own samples", metric);
    }
}

} // namespace

void check_context(const repo::Context& context) {
    const repo::Platform& platform = context.platform;
    check_text("the program's name", context.program, 1, longest_name);
    check_text("the dataset's name", context.dataset, 0, longest_name);
    require(!context.fingerprint.empty(), "the fingerprint is empty");
    check_hash("the fingerprint", context.fingerprint);
    check_hash("the dataset's hash", context.dataset_hash);
    check_hash("the platform's settings", platform.settings);
    require(context.sizes.size() <= 100, "there are more than 100 sizes");
    check_bindings(context.sizes);
    check_text("the device's kind", platform.kind, 0, longest_name);
    check_text("the vendor", platform.vendor, 0, longest_name);
    check_text("the device's name", platform.device, 1, longest_name);
    check_text("the device's reported name", platform.reported_name, 0, longest_name);
    check_text("the driver", platform.driver, 0, longest_value);
    require(platform.compute_units >= 0 && platform.compute_units <= 1 << 24, "an impossible number of compute units");
}

void check_result(const repo::Context& context, const repo::Result& result, std::int64_t now) {
    check_bindings(result.config);
    check_hash("the reference", result.reference);
    check_hash("the trial", result.trial);
    require(!result.baseline || !result.trial.empty(), "only a trial has a baseline");
    require(result.measured_at >= 0 && result.measured_at - day <= now,
            "an impossible date: it lies in the future or before 1970");
    if (result.status == repo::Status::ok) {
        check_figures(result);
    } else {
        require(result.metrics.empty() && result.samples.empty(), "a failure cannot have metrics or samples");
        require(!result.is_cut_short() || result.deadline > 0, "an impossible deadline for a run that was cut short");
    }
    require(result.id == result_id(context, result), "the id is not the hash of the content");
}

void check_nickname(std::string_view nickname) {
    check_text("a nickname", nickname, 0, longest_nickname);
}

bool is_hex(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); });
}

std::int64_t time_now() {
    using namespace std::chrono;
    return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

} // namespace paretune::sync
