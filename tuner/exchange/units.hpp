#pragma once

#include "support/scalar.hpp"

#include <string_view>

namespace paretune::exchange {

/// How many of the unit make a second: 1000 for "ms", "Milliseconds" or the hub's "miliseconds".
std::optional<double> per_second(std::string_view unit);

/// Microseconds since 1970 from "2024-07-10 07:36:36 UTC" or ISO 8601; 0 for anything else. No zone means UTC.
std::int64_t parse_timestamp(std::string_view text);

/// "2023-12-22 09:54:05.502007+00:00", as Kernel Tuner writes it.
std::string timestamp_text(std::int64_t microseconds);

/// Text that spells a number becomes that number.
Scalar typed(std::string_view text);

} // namespace paretune::exchange
