#include "tuner/cli/wording.hpp"

#include "support/json.hpp"
#include "tuner/cli/table.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace paretune::cli {
namespace {

std::string in_unit(double value, double like, std::span<const std::pair<double, std::string_view>> units) {
    const auto unit = std::find_if(units.begin(), units.end() - 1, [&](const auto& one) { return like >= one.first; });
    const double scaled = like / unit->first;
    return fmt::format("{:.{}f} {}", value / unit->first, scaled < 10 ? 2 : scaled < 100 ? 1 : 0, unit->second);
}

std::string shell_word(std::string_view word) {
    const auto is_plain = [](unsigned char byte) {
        return std::isalnum(byte) != 0 || std::string_view("_-./=:,+").find(byte) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const char character : word) {
        quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    }
    return quoted + "'";
}

} // namespace

std::string time_text(double seconds, double like) {
    static const std::vector<std::pair<double, std::string_view>> units{{1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}};
    return in_unit(seconds, like, units);
}

std::string metric_text(std::string_view metric, double value, double like) {
    if (metric == "time_variation") {
        return fmt::format("{:.1f}%", 100 * value);
    }
    if (metric == "time" || metric.starts_with("time_") || metric.ends_with("_time")) {
        return time_text(value, like);
    }
    if (metric == "binary_size" || metric == "peak_memory") {
        static const std::vector<std::pair<double, std::string_view>> units{
            {0x1p30, "GiB"}, {0x1p20, "MiB"}, {0x1p10, "KiB"}};
        return in_unit(value, like, units);
    }
    return fmt::format("{:.4g}{}", value, metric == "energy" ? " J" : "");
}

std::string metric_text(std::string_view metric, double value) {
    return metric_text(metric, value, value);
}

std::string duration_text(double seconds) {
    const long whole = std::lround(std::min(seconds, 1e12));
    return whole < 10     ? fmt::format("{:.1f} s", seconds)
           : whole < 100  ? fmt::format("{} s", whole)
           : whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                          : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string value_word(const Scalar& value) {
    const std::string text = to_text(value);
    const auto is_plain = [](unsigned char letter) { return letter > ' ' && letter != '"' && letter != '\\'; };
    return !text.empty() && std::ranges::all_of(text, is_plain) ? text : dump(text);
}

std::string config_text(const program::Program& program, const Bindings& config) {
    std::string text;
    for (const space::Parameter& parameter : program.space.parameters) {
        const auto value = config.find(parameter.name);
        if (value != config.end() && !(parameter.is_flag && to_text(value->second).empty())) {
            text += text.empty() ? "" : " ";
            text += parameter.is_flag ? to_text(value->second) : parameter.name + "=" + value_word(value->second);
        }
    }
    return text.empty() ? "(nothing set)" : printable(text);
}

std::string inputs_text(const repo::Context& context) {
    return printable(context.dataset.empty() ? to_text(context.sizes) : context.dataset);
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string command_text(std::string_view command, const Options& options) {
    std::string text = fmt::format("paretune {} {}", command, shell_word(options.program));
    const auto add = [&](std::string_view option, std::span<const std::string> values) {
        for (const std::string& value : values) {
            text += fmt::format(" {} {}", option, shell_word(value));
        }
    };
    add("--dataset", options.datasets);
    add("--size", options.sizes);
    add("--device", options.devices);
    add("--store", std::span(&options.store, options.store.empty() ? 0 : 1));
    for (const program::Objective& objective : options.objectives) {
        add(objective.maximize ? "--maximize" : "--minimize", std::span(&objective.metric, 1));
    }
    add("--require", options.requirements);
    return printable(text);
}

std::string strong(std::string_view text) {
    const char* no_colour = std::getenv("NO_COLOR");
    const bool is_plain = isatty(STDOUT_FILENO) == 0 || (no_colour != nullptr && *no_colour != '\0');
    return is_plain ? std::string(text) : fmt::format("\033[1m{}\033[0m", text);
}

} // namespace paretune::cli
