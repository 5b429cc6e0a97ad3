#include "tuner/expression/evaluator.hpp"

#include "tuner/expression/arithmetic.hpp"
#include "tuner/expression/functions.hpp"

namespace paretune::expression {

Evaluator::Evaluator(const Expression& expression, const Bindings& values)
    : tree_(expression.tree_), slots_(tree_->slots) {
    for (std::size_t slot = 0; slot < tree_->variables.size(); ++slot) {
        if (const auto found = values.find(tree_->variables[slot]); found != values.end()) {
            slots_[slot] = Value::borrow(found->second);
        }
    }
}

Value Evaluator::run(const Node& node) {
    scratch_.reset();
    try {
        return compute(node);
    } catch (const EvaluationError&) {
        // Python would have stopped at the division, so what followed it does not count.
        if (!scratch_.divided_by_zero()) {
            throw;
        }
        return {};
    }
}

Value Evaluator::run_strictly(const Node& node) {
    const Value value = run(node);
    if (scratch_.divided_by_zero()) {
        throw EvaluationError("division by zero");
    }
    return value;
}

[[gnu::always_inline]] inline Value Evaluator::operand(const Node& node, std::size_t index) {
    const Node& below = *node.operands[index];
    return below.op == Op::variable ? slots_[below.slot] : below.op == Op::constant ? below.constant : compute(below);
}

Value Evaluator::compute(const Node& node) {
    if (node.op <= Op::not_equal) {
        const Value left = operand(node, 0);
        const Value right = operand(node, 1);
        return with_operator(node.op, [&]<Op op>() { return apply<op>(left, right, scratch_); });
    }
    switch (node.op) {
    case Op::constant:
        return node.constant;
    case Op::variable:
        return slots_[node.slot];
    case Op::logical_and:
    case Op::logical_or: {
        const Value left = operand(node, 0);
        return left.truth() == (node.op == Op::logical_or) ? left : operand(node, 1);
    }
    case Op::conditional:
        return operand(node, operand(node, 0).truth() ? 1 : 2);
    case Op::negate:
    case Op::plus:
    case Op::invert:
    case Op::logical_not:
        return apply_unary(node.op, operand(node, 0));
    default:
        return compute_compound(node);
    }
}

/// Kept apart so that `compute` has a small stack frame.
[[gnu::noinline]] Value Evaluator::compute_compound(const Node& node) {
    switch (node.op) {
    case Op::in:
    case Op::not_in: {
        const Value item = operand(node, 0);
        return Value::of(contains(operand(node, 1), item, scratch_) == (node.op == Op::in));
    }
    case Op::list:
    case Op::tuple:
        return scratch_.sequence(node.op == Op::list ? Kind::list : Kind::tuple, operands(node));
    case Op::index: {
        const Value container = operand(node, 0);
        return element(container, operand(node, 1), scratch_);
    }
    case Op::slice: {
        const Value container = operand(node, 0);
        std::array<std::optional<Value>, 3> bounds;
        for (std::size_t index = 1; index <= bounds.size(); ++index) {
            if (node.operands[index]->op != Op::omitted) {
                bounds[index - 1] = operand(node, index);
            }
        }
        return slice(container, bounds, scratch_);
    }
    case Op::call: {
        const std::size_t count = node.operands.size();
        if (count > 2) {
            return node.function->call(operands(node), scratch_);
        }
        const std::array pair{operand(node, 0), count == 2 ? operand(node, 1) : Value{}};
        return node.function->call(std::span(pair).first(count), scratch_);
    }
    default: {
        std::vector<Value> items;
        comprehend(node, 0, items);
        return scratch_.sequence(Kind::list, std::move(items));
    }
    }
}

std::vector<Value> Evaluator::operands(const Node& node) {
    std::vector<Value> values(node.operands.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = operand(node, index);
    }
    return values;
}

/// False once no more items are wanted.
bool Evaluator::comprehend(const Node& node, std::size_t clause, std::vector<Value>& items) {
    const Node& part = *node.operands[clause];
    scratch_.spend(part.weight);
    if (part.op == Op::filter) {
        return !operand(part, 0).truth() || comprehend(node, clause + 1, items);
    }
    if (part.op != Op::loop) {
        items.push_back(compute(part));
        check_length(std::ssize(items));
        return node.op == Op::comprehension || items.back().truth() != (node.op == Op::until_true);
    }
    const Sequence& sequence = scratch_.elements(operand(part, 0));
    for (std::int64_t at = 0; at < sequence.length; ++at) {
        slots_[part.slot] = sequence.at(at);
        if (!comprehend(node, clause + 1, items)) {
            return false;
        }
    }
    return true;
}

} // namespace paretune::expression
