#pragma once

#include "support/scalar.hpp"
#include "tuner/expression/expression.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace paretune::space {

struct Parameter {
    std::string name;
    /// Distinct, in the order declared.
    std::vector<Scalar> values;
    /// Its value is compiler options, not a macro.
    bool is_flag = false;
    /// "cpu" or "gpu" if its value is that clock's frequency in MHz; it then reaches no compiler.
    std::string clock;
};

/// A configuration, as one index into `values` for each parameter.
using Point = std::vector<std::uint32_t>;

struct Definition {
    std::vector<Parameter> parameters;
    /// Over the parameters and the sizes.
    std::vector<expression::Expression> constraints;
};

} // namespace paretune::space
