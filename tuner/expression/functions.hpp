#pragma once

#include "tuner/expression/value.hpp"

#include <span>

namespace paretune::expression {

struct Function {
    /// Those of Python's math module are called "math.NAME", and may be written without the prefix.
    std::string_view name;
    std::size_t fewest_arguments;
    std::size_t most_arguments;
    Value (*call)(std::span<const Value> arguments, Scratch& scratch);
};

std::span<const Function> functions();

} // namespace paretune::expression
