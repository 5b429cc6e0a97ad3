#pragma once

#include "tuner/expression/expression.hpp"
#include "tuner/expression/tree.hpp"

namespace paretune::expression {

/// Evaluates one expression, or parts of it, many times over with no look-up by name. Not for several threads.
class Evaluator {
public:
    /// Borrows from `values` whichever variables it holds. The caller sets the rest.
    Evaluator(const Expression& expression, const Bindings& values);

    const Tree& tree() const { return *tree_; }

    /// `slot` is an index into `tree().variables`.
    void set(std::size_t slot, Value value) { slots_[slot] = value; }

    /// Valid until the next run, and meaningless if `scratch().divided_by_zero()`. Throws EvaluationError.
    Value run(const Node& node);

    /// The same, but a division by zero throws as well.
    Value run_strictly(const Node& node);

    Scratch& scratch() { return scratch_; }

private:
    Value operand(const Node& node, std::size_t index);
    Value compute(const Node& node);
    Value compute_compound(const Node& node);
    std::vector<Value> operands(const Node& node);
    bool comprehend(const Node& node, std::size_t clause, std::vector<Value>& items);

    std::shared_ptr<const Tree> tree_;
    std::vector<Value> slots_;
    Scratch scratch_;
};

} // namespace paretune::expression
