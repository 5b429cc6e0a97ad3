#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

namespace paretune::datasets {

/// `value` as a `To`, if it fits. An integer type takes only whole numbers in its range. A floating type rounds, but
/// never from a finite number to infinity.
template <typename To, typename From>
std::optional<To> narrow(From value) {
    bool fits = false;
    if constexpr (!std::is_integral_v<To>) {
        fits = std::isfinite(static_cast<double>(static_cast<To>(value))) || !std::isfinite(static_cast<double>(value));
    } else if constexpr (std::is_integral_v<From>) {
        fits = std::in_range<To>(value);
    } else {
        // Both bounds are powers of two, which a double holds exactly.
        constexpr auto lowest = static_cast<double>(std::numeric_limits<To>::min());
        constexpr double beyond = 2 * static_cast<double>(To{1} << (std::numeric_limits<To>::digits - 1));
        const auto real = static_cast<double>(value);
        fits = real >= lowest && real < beyond && static_cast<double>(static_cast<To>(real)) == real;
    }
    return fits ? std::optional<To>(static_cast<To>(value)) : std::nullopt;
}

} // namespace paretune::datasets
