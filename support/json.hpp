#pragma once

#include "support/scalar.hpp"

#include <nlohmann/json.hpp>

#include <optional>

// Slow to compile: include this from sources only.

namespace paretune {

using Json = nlohmann::json;

/// Compact or indented text. Bytes that are not UTF-8, as compilers and file names may hold, become U+FFFD.
inline std::string dump(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace paretune

template <>
struct nlohmann::adl_serializer<paretune::Scalar> {
    template <typename AnyJson>
    static void to_json(AnyJson& out, const paretune::Scalar& value) {
        std::visit([&](const auto& held) { out = held; }, value);
    }
    template <typename AnyJson>
    static void from_json(const AnyJson& in, paretune::Scalar& value) {
        if (in.is_boolean()) {
            value = in.template get<bool>();
        } else if (in.is_number_integer()) {
            value = in.template get<std::int64_t>();
        } else if (in.is_number()) {
            value = in.template get<double>();
        } else {
            value = in.template get<std::string>();
        }
    }
};

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
    template <typename AnyJson>
    static void to_json(AnyJson& out, const std::optional<T>& value) {
        out = value ? AnyJson(*value) : AnyJson();
    }
    template <typename AnyJson>
    static void from_json(const AnyJson& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional<T>(in.template get<T>());
    }
};
