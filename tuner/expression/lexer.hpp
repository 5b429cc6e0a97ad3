#pragma once

#include "support/scalar.hpp"

#include <string_view>
#include <vector>

namespace paretune::expression {

struct Token {
    /// Keywords are symbols.
    enum class Type { name, symbol, literal, end };
    Type type = Type::end;
    std::string_view text;
    std::size_t position = 0;
    Scalar literal;
};

/// The last token is an `end`. Throws InputError.
std::vector<Token> tokenize(std::string_view text);

} // namespace paretune::expression
