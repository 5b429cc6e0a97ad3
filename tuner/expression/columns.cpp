#include "tuner/expression/columns.hpp"

#include "tuner/expression/arithmetic.hpp"
#include "tuner/expression/functions.hpp"

#include <algorithm>
#include <bit>

namespace paretune::expression {
namespace {

constexpr std::int64_t max_weight = 1000;

/// Null unless all lanes give numbers of one kind.
const Column* each_lane(Column& out, const auto& compute) {
    unsigned kinds = 0;
    for (std::size_t lane = 0; lane < Column::lanes; ++lane) {
        const Value value = compute(lane);
        kinds |= 1U << static_cast<unsigned>(value.kind);
        out.bits[lane] = value.whole;
    }
    out.kind = static_cast<Kind>(std::countr_zero(kinds));
    return std::has_single_bit(kinds) && out.kind <= Kind::real ? &out : nullptr;
}

/// With the kinds known at compile time, `apply` shrinks to the bare operation.
template <Op op, Kind left_kind, Kind right_kind>
const Column* combine_as(const Column& left, const Column& right, Column& out, Scratch& scratch) {
    return each_lane(out, [&](std::size_t lane) {
        return apply<op>({.kind = left_kind, .whole = left.bits[lane]}, {.kind = right_kind, .whole = right.bits[lane]},
                         scratch);
    });
}

template <Op op>
const Column* combine(const Column& left, const Column& right, Column& out, Scratch& scratch) {
    if (left.kind == Kind::real) {
        return right.kind == Kind::real ? combine_as<op, Kind::real, Kind::real>(left, right, out, scratch)
                                        : combine_as<op, Kind::real, Kind::integer>(left, right, out, scratch);
    }
    if (right.kind == Kind::real) {
        return combine_as<op, Kind::integer, Kind::real>(left, right, out, scratch);
    }
    if (left.kind == Kind::boolean && right.kind == Kind::boolean) {
        return each_lane(out, [&](std::size_t lane) { return apply(op, left.at(lane), right.at(lane), scratch); });
    }
    return combine_as<op, Kind::integer, Kind::integer>(left, right, out, scratch);
}

} // namespace

Columns::Columns(Evaluator& evaluator, std::size_t index) : evaluator_(evaluator), index_(index) {
    if (evaluator.tree().root->weight <= max_weight) {
        plan(*evaluator.tree().root);
    }
}

bool Columns::plan(const Node& node) {
    bool varies = node.op == Op::variable && node.slot == index_;
    for (const Node* operand : node.operands) {
        varies = plan(*operand) || varies;
    }
    return steps_[&node].varies = varies;
}

const Column* Columns::compute(std::int64_t first) {
    if (steps_.empty() || first > INT64_MAX - static_cast<std::int64_t>(Column::lanes)) {
        return nullptr;
    }
    first_ = first;
    scratch_.reset();
    try {
        const Column* column = fill(*evaluator_.tree().root);
        return scratch_.divided_by_zero() ? nullptr : column;
    } catch (const EvaluationError&) {
        return nullptr;
    }
}

const Column* Columns::fill(const Node& node) {
    Step& step = steps_.at(&node);
    Column& out = step.column;
    if (!step.varies) {
        if (!step.is_ready) {
            const Value value = evaluator_.run_strictly(node);
            step.is_ready = each_lane(out, [&](std::size_t) { return value; }) != nullptr;
        }
        return step.is_ready ? &out : nullptr;
    }
    if (node.op <= Op::not_equal) {
        const Column* left = fill(*node.operands[0]);
        const Column* right = left != nullptr ? fill(*node.operands[1]) : nullptr;
        return right == nullptr
                   ? nullptr
                   : with_operator(node.op, [&]<Op op>() { return combine<op>(*left, *right, out, scratch_); });
    }
    switch (node.op) {
    case Op::variable:
        return each_lane(out, [&](std::size_t lane) { return Value::of(first_ + static_cast<std::int64_t>(lane)); });
    case Op::negate:
    case Op::plus:
    case Op::invert:
    case Op::logical_not: {
        const Column* operand = fill(*node.operands[0]);
        return operand == nullptr
                   ? nullptr
                   : each_lane(out, [&](std::size_t lane) { return apply_unary(node.op, operand->at(lane)); });
    }
    case Op::logical_and:
    case Op::logical_or:
    case Op::conditional:
        return choose(node, out);
    case Op::call:
        return call(node, out);
    default:
        return nullptr;
    }
}

const Column* Columns::choose(const Node& node, Column& out) {
    const Column* condition = fill(*node.operands[0]);
    if (condition == nullptr) {
        return nullptr;
    }
    std::size_t holding = 0;
    for (std::size_t lane = 0; lane < Column::lanes; ++lane) {
        holding += condition->at(lane).truth() ? 1 : 0;
    }
    const Column* yes = holding == 0 || node.op == Op::logical_or ? condition : fill(*node.operands[1]);
    const Column* no = holding == Column::lanes || node.op == Op::logical_and ? condition : fill(*node.operands.back());
    if (yes == nullptr || no == nullptr) {
        return nullptr;
    }
    return each_lane(out, [&](std::size_t lane) { return (condition->at(lane).truth() ? yes : no)->at(lane); });
}

const Column* Columns::call(const Node& node, Column& out) {
    std::vector<const Column*> columns;
    for (const Node* operand : node.operands) {
        if (columns.emplace_back(fill(*operand)) == nullptr) {
            return nullptr;
        }
    }
    std::vector<Value> arguments(columns.size());
    return each_lane(out, [&](std::size_t lane) {
        std::ranges::transform(columns, arguments.begin(), [&](const Column* column) { return column->at(lane); });
        return node.function->call(arguments, scratch_);
    });
}

} // namespace paretune::expression
