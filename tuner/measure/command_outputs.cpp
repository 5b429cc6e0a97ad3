#include "tuner/measure/command_outputs.hpp"

#include "support/files.hpp"
#include "tuner/program/digest.hpp"
#include "tuner/worker/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace paretune::measure {
namespace {

/// An exact comparison needs the content only to say where it differs.
constexpr std::uintmax_t largest_quoted = 16 << 20;
constexpr std::uintmax_t largest_compared = std::uintmax_t{2} << 30;

bool is_tolerant(const CommandOutput& output) {
    return output.tolerance.rtol || output.tolerance.atol || (output.type && output.type->is_float());
}

bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

/// Reads a text as numbers and other characters, without blanks.
class Cursor {
public:
    explicit Cursor(std::string_view text) : text_(text) {}

    std::size_t position() const { return at_; }

    /// False at the end.
    bool find_token() {
        while (at_ < text_.size() && is_blank(text_[at_])) {
            ++at_;
        }
        return at_ < text_.size();
    }

    /// Digits within a word, as in a checksum, are not a number.
    std::optional<double> take_number() {
        if (at_ > 0 && (std::isalnum(static_cast<unsigned char>(text_[at_ - 1])) != 0 || text_[at_ - 1] == '_') &&
            text_[at_] != '-' && text_[at_] != '+') {
            return std::nullopt;
        }
        const std::size_t start = at_ + (text_[at_] == '+' ? 1 : 0);
        double number = 0;
        const auto [end, error] = std::from_chars(text_.data() + start, text_.data() + text_.size(), number);
        if (error != std::errc() || !std::isfinite(number)) {
            return std::nullopt;
        }
        at_ = static_cast<std::size_t>(end - text_.data());
        return number;
    }

    char take_character() { return text_[at_++]; }

private:
    std::string_view text_;
    std::size_t at_ = 0;
};

using Positions = std::pair<std::size_t, std::size_t>;

std::optional<Positions> differ_beyond(const program::Tolerance& tolerance, std::string_view expected,
                                       std::string_view actual) {
    Cursor wanted(expected);
    Cursor got(actual);
    for (;;) {
        const bool expects_more = wanted.find_token();
        const bool has_more = got.find_token();
        const Positions here{wanted.position(), got.position()};
        if (!expects_more || !has_more) {
            return expects_more == has_more ? std::nullopt : std::optional(here);
        }
        const std::optional<double> right = wanted.take_number();
        const std::optional<double> found = got.take_number();
        const bool matches = right && found
                                 ? std::abs(*found - *right) <=
                                       tolerance.atol.value_or(0) + tolerance.rtol.value_or(0) * std::abs(*right)
                                 : !right && !found && wanted.take_character() == got.take_character();
        if (!matches) {
            return here;
        }
    }
}

std::string quote_around(std::string_view text, std::size_t at) {
    if (at >= text.size()) {
        return "the end";
    }
    constexpr std::size_t reach = 40;
    const std::size_t line = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    const std::size_t start = std::max(line, at - std::min(at, reach));
    return fmt::format("\"{}\"", text.substr(start, std::min(text.find('\n', at), at + reach) - start));
}

std::string describe_difference(const std::string& name, std::string_view expected, std::string_view actual,
                                Positions at) {
    if (expected.find('\0') != std::string::npos || actual.find('\0') != std::string::npos) {
        return fmt::format("{} differs at byte {}", name, at.second);
    }
    return fmt::format("{}, line {}, has {} where {} should be", name,
                       std::ranges::count(actual.substr(0, at.second), '\n') + 1, quote_around(actual, at.second),
                       quote_around(expected, at.first));
}

} // namespace

CommandOutput printed_output(const program::CommandBody& body, std::string text, const std::string& earlier) {
    CommandOutput output{
        .name = "stdout", .tolerance = body.stdout_tolerance, .digest = program::extend_digest(earlier, text)};
    if (earlier.empty()) {
        output.content = std::make_shared<const std::string>(std::move(text));
    }
    return output;
}

CommandOutput file_output(const program::OutputFile& stated, std::string name, const std::filesystem::path& file) {
    CommandOutput output{std::move(name), stated.type, stated.tolerance, program::hash_of_path(file)};
    if (const std::uintmax_t limit = is_tolerant(output) ? largest_compared : largest_quoted;
        file_size(file) <= limit) {
        output.content = std::make_shared<const std::string>(read_file(file, limit));
    }
    return output;
}

std::optional<std::string> find_mismatch(const CommandOutput& expected, const CommandOutput& actual) {
    if (expected.digest == actual.digest) {
        return std::nullopt;
    }
    if (!expected.content || !actual.content) {
        return actual.name +
               (is_tolerant(expected) ? " differs, and is too long to compare within a tolerance" : " differs");
    }
    const std::string_view wanted = *expected.content;
    const std::string_view got = *actual.content;
    if (expected.type && (wanted.size() != got.size() || wanted.size() % expected.type->number_bytes() != 0)) {
        return fmt::format("{} has {} bytes, but should have {}, in whole numbers of type {}", actual.name, got.size(),
                           wanted.size(), expected.type->name());
    }
    if (expected.type) {
        return worker::ExpectedOutput(actual.name, {expected.type->number}, expected.tolerance, expected.content)
            .compare(got)
            .mismatch;
    }
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(wanted, got).in1 - wanted.begin());
    const bool has_numbers = is_tolerant(expected) && wanted.find('\0') == std::string::npos;
    const std::optional<Positions> at =
        has_numbers ? differ_beyond(expected.tolerance, wanted, got) : Positions{common, common};
    return at ? std::optional(describe_difference(actual.name, wanted, got, *at)) : std::nullopt;
}

} // namespace paretune::measure
