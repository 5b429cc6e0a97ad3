#pragma once

#include "tuner/expression/expression.hpp"

namespace paretune::learn {

/// What a configuration and the inputs must satisfy together.
struct Rules {
    struct Definition {
        std::string name;
        /// Over the parameters, the inputs and the definitions before it.
        expression::Expression formula;
    };
    std::vector<Definition> definitions;
    std::vector<expression::Expression> constraints;

    /// `values` with the definitions that they suffice for.
    Bindings completed(Bindings values) const;

    /// False too if a constraint cannot be evaluated.
    bool allow(Bindings config, const Bindings& inputs) const;

    /// The names that `formula` rests on, with each definition replaced by those that it rests on.
    std::vector<std::string> names_behind(const expression::Expression& formula) const;
};

} // namespace paretune::learn
