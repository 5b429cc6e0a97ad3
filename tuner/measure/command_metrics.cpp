#include "tuner/measure/command_metrics.hpp"

#include "support/json.hpp"
#include "tuner/program/c_tokens.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <cmath>

namespace paretune::measure {
namespace {

constexpr std::size_t longest_line = 1 << 20;
constexpr std::size_t most_metrics = 256;
constexpr std::size_t longest_metric_text = 100;

void record(Reported& reported, const std::string& name, double value, std::string_view spelling) {
    if (name == "time" && !(value > 0 && std::isfinite(value))) {
        reported.flaw = fmt::format("it reported the impossible time {}", spelling.substr(0, longest_metric_text));
    } else if (std::isfinite(value)) {
        reported.metrics[name] = value;
    }
}

/// Expressions name metrics, so "GB/s" becomes GB_s. Empty if the object has that name already.
std::string metric_name(const Json& object, std::string name) {
    if (program::is_identifier(name)) {
        return name;
    }
    static const RE2 edges(R"(^\W+|\W+$)");
    static const RE2 gaps(R"(\W+|^\b(\d))");
    RE2::GlobalReplace(&name, edges, "");
    RE2::GlobalReplace(&name, gaps, R"(_\1)");
    return object.contains(name) || name == "time" ? "" : name;
}

void read_json_line(std::string& output, Reported& reported) {
    const std::size_t last = output.find_last_not_of(" \t\r\n");
    if (last == std::string::npos || output[last] != '}') {
        return;
    }
    const std::size_t start = output.find_last_of("\r\n", last) + 1;
    std::string line = output.substr(start, std::min(last + 1 - start, longest_line));
    // printf and Python write these, though JSON has no such numbers.
    static const RE2 not_finite(R"((?i)([:,\[]\s*)([-+]?(?:nan|inf|infinity))\b)");
    RE2::GlobalReplace(&line, not_finite, R"(\1"\2")");
    const Json object = Json::parse(line, nullptr, false);
    if (!object.is_object()) {
        if (static const RE2 meant(R"(^\s*\{.*["']time["']\s*:)"); RE2::PartialMatch(line, meant)) {
            reported.flaw = "its last line is not valid JSON: " + line.substr(0, longest_metric_text);
        }
        return;
    }
    output.erase(start);
    for (const auto& [key, value] : object.items()) {
        const std::string name = metric_name(object, key);
        if (name == "time" || (program::is_identifier(name) && name.size() <= longest_metric_text &&
                               reported.metrics.size() < most_metrics)) {
            const double number = value.is_number()                      ? value.get<double>()
                                  : value.is_boolean() && name != "time" ? value.get<bool>()
                                                                         : NAN;
            record(reported, name, number, value.is_structured() ? value.type_name() : dump(value));
        }
    }
}

/// The first group of the last match. What lies outside the matches is added to `rest`.
std::optional<std::string> last_capture(const RE2& pattern, std::string_view text, std::string& rest) {
    std::optional<std::string> capture;
    std::array<re2::StringPiece, 2> match;
    std::size_t copied = 0;
    for (std::size_t at = 0; at < text.size() && pattern.Match({text.data(), text.size()}, at, text.size(),
                                                               RE2::UNANCHORED, match.data(), 2);) {
        const auto start = static_cast<std::size_t>(match[0].data() - text.data());
        rest += text.substr(copied, start - copied);
        copied = start + match[0].size();
        at = copied + (match[0].empty() ? 1 : 0);
        if (!match[1].empty()) {
            capture = std::string(match[1].data(), match[1].size());
        }
    }
    rest += text.substr(copied);
    return capture;
}

} // namespace

MetricReader::MetricReader(const program::CommandBody& body) {
    for (const program::Pattern& pattern : body.patterns) {
        patterns_.emplace_back(pattern, std::make_shared<const RE2>(pattern.expression));
    }
}

Reported MetricReader::read(std::string& output, std::string_view errors) const {
    Reported reported;
    // Patterns may overlap, so each reads the text as it was printed.
    const std::string printed = patterns_.empty() ? "" : output;
    read_json_line(output, reported);
    for (const auto& [pattern, compiled] : patterns_) {
        std::string rest;
        std::optional<std::string> capture = last_capture(*compiled, printed, rest);
        capture = capture ? capture : last_capture(*compiled, errors, rest);
        rest.clear();
        last_capture(*compiled, output, rest);
        output = std::move(rest);
        if (!capture) {
            continue;
        }
        char* end = nullptr;
        const double number = std::strtod(capture->c_str(), &end);
        if (end == capture->c_str() || std::string_view(end).find_first_not_of(" \t\r\n") != std::string::npos) {
            reported.flaw = fmt::format("the pattern for {} matched \"{}\", which is not a number such as 1234.5",
                                        pattern.metric, capture->substr(0, longest_metric_text));
        } else {
            record(reported, pattern.metric, number * pattern.scale, *capture);
        }
    }
    return reported;
}

} // namespace paretune::measure
