#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

namespace paretune {

/// The value of a parameter or a size.
using Scalar = std::variant<bool, std::int64_t, double, std::string>;

/// Values by name: a configuration, or a set of sizes.
using Bindings = std::map<std::string, Scalar, std::less<>>;

/// Measured or derived figures by name. Times are seconds.
using Metrics = std::map<std::string, double, std::less<>>;

/// As C and command lines want it: booleans are 0 and 1, floats keep their point, strings are bare.
std::string to_text(const Scalar& value);

/// Nothing for a string.
std::optional<double> to_number(const Scalar& value);

/// "A=1 B=x", in the order of the names.
std::string to_text(const Bindings& bindings);

} // namespace paretune
