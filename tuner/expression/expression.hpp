#pragma once

#include "support/error.hpp"
#include "support/scalar.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace paretune::expression {

/// Python would raise here: a division by zero, an overflow, a wrong type.
class EvaluationError : public InputError {
public:
    using InputError::InputError;
};

struct Tree;

/// A parsed Python expression that can do nothing but compute. Immutable and cheap to copy.
class Expression {
public:
    /// `names` are the variables in scope. Throws InputError, with the column and a suggestion, for anything else.
    Expression(std::string_view text, std::span<const std::string> names);

    const std::string& text() const;

    /// The same for any two spellings that differ only in spacing or idle brackets.
    std::string canonical_text() const;

    /// The variables that it reads.
    std::vector<std::string> variables() const;

    /// Each of these throws EvaluationError. `values` holds at least `variables()`.
    Scalar evaluate(const Bindings& values) const;
    std::vector<Scalar> evaluate_list(const Bindings& values) const;
    bool holds(const Bindings& values) const;

    /// Evaluates for `index` = `first`, `first` + 1, ..., once for each element of `out`.
    void tabulate(const Bindings& values, std::string_view index, std::int64_t first, std::span<Scalar> out) const;

private:
    friend class Evaluator;
    std::shared_ptr<const Tree> tree_;
};

} // namespace paretune::expression
