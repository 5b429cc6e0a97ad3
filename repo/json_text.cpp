#include "repo/json_text.hpp"

#include "repo/result_json.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace paretune::repo {
namespace {

using Digits = std::array<char, 32>;

std::string_view print(Digits& digits, auto number) {
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

} // namespace

void append_json(std::string& out, const std::string& text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
        out.append(1, '"').append(text).append(1, '"');
    } else {
        out += dump(text);
    }
}

void append_json(std::string& out, double number) {
    Digits digits;
    const std::string_view text = print(digits, number);
    out += text;
    // As an integer, -0 would lose its sign and 2e19 would overflow.
    out += std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e'; }) ? "" : ".0";
}

void append_json(std::string& out, const Scalar& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        Digits digits;
        out += print(digits, *whole);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
        append_json(out, *text);
    } else {
        // Stores of the first format spell their floats this way.
        out += dump(value);
    }
}

void append_json(std::string& out, const Platform& platform) {
    out += dump(platform);
}

} // namespace paretune::repo
