#pragma once

#include "tuner/expression/expression.hpp"

namespace paretune::program {

/// The same for any two values that Python or a macro cannot tell apart, such as 2, 2.0 and "2".
std::string identity(const Scalar& value);

/// The integer that `value` equals, if there is one and no rounding can have produced it.
std::optional<std::int64_t> whole_number(const Scalar& value);

/// A count or a size from `least` to 2^40. Throws InputError for any other value, calling it `what`.
std::uint64_t amount(const expression::Expression& formula, const Bindings& values, std::string_view what,
                     std::int64_t least);

/// Throws InputError if `value` would not stay on the line of its #define, or is not finite.
void check_macro_value(const Scalar& value);

/// Splits at blanks outside double quotes.
std::vector<std::string> split_options(std::string_view text);

} // namespace paretune::program
