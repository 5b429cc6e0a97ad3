#include "support/scalar.hpp"

#include <fmt/core.h>

namespace paretune {

std::string to_text(const Scalar& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    if (const auto* real = std::get_if<double>(&value)) {
        const std::string digits = fmt::format("{}", *real);
        return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    if (const auto* truth = std::get_if<bool>(&value)) {
        return *truth ? "1" : "0";
    }
    return std::to_string(std::get<std::int64_t>(value));
}

std::optional<double> to_number(const Scalar& value) {
    return std::visit(
        []<typename T>(const T& held) -> std::optional<double> {
            if constexpr (std::is_arithmetic_v<T>) {
                return static_cast<double>(held);
            } else {
                return std::nullopt;
            }
        },
        value);
}

std::string to_text(const Bindings& bindings) {
    std::string text;
    for (const auto& [name, value] : bindings) {
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, to_text(value));
    }
    return text;
}

} // namespace paretune
