#pragma once

#include "repo/json_text.hpp"

#include <fmt/format.h>

#include <initializer_list>

// JSON that is put together from pieces which are JSON already, so that stored rows and long columns are never parsed
// into a tree.

namespace paretune::web {

/// Text, a scalar, bindings or a platform.
std::string json_of(const auto& value) {
    return repo::json_text(value);
}

inline std::string json_of(std::string_view text) {
    return repo::json_text(std::string(text));
}

/// Null unless it is finite.
std::string json_number(double value);

inline std::string json_boolean(bool value) {
    return value ? "true" : "false";
}

/// The keys must need no escaping.
std::string json_object(std::initializer_list<std::pair<std::string_view, std::string_view>> members);

/// `encode` gives the JSON of each item.
std::string json_list(const auto& items, const auto& encode) {
    std::string text = "[";
    for (const auto& item : items) {
        text += text.size() == 1 ? "" : ",";
        text += encode(item);
    }
    return text += "]";
}

std::string json_texts(const auto& texts) {
    return json_list(texts, [](std::string_view text) { return json_of(text); });
}

/// As every page's script wants it: program, version, inputs, platform and origin.
std::string json_of(const repo::Context& context);

} // namespace paretune::web
