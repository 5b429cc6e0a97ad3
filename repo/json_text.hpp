#pragma once

#include "repo/result.hpp"

// The parts of a result as JSON, written without a tree, which is several times quicker. Equal values have equal
// text, so queries may group by it.

namespace paretune::repo {

/// Bytes that are not UTF-8 become U+FFFD.
void append_json(std::string& out, const std::string& text);
/// The number must be finite.
void append_json(std::string& out, double number);
void append_json(std::string& out, const Scalar& value);
void append_json(std::string& out, const Platform& platform);

template <typename T>
void append_json(std::string& out, const std::vector<T>& values) {
    out += '[';
    for (const T& value : values) {
        out += &value == values.data() ? "" : ",";
        append_json(out, value);
    }
    out += ']';
}

template <typename T>
void append_json(std::string& out, const std::map<std::string, T, std::less<>>& members) {
    out += '{';
    for (const auto& [name, value] : members) {
        out += out.back() == '{' ? "" : ",";
        append_json(out, name);
        out += ':';
        append_json(out, value);
    }
    out += '}';
}

std::string json_text(const auto& value) {
    std::string text;
    append_json(text, value);
    return text;
}

} // namespace paretune::repo
