#include "tuner/expression/expression.hpp"

#include "tuner/expression/arithmetic.hpp"
#include "tuner/expression/columns.hpp"
#include "tuner/expression/functions.hpp"

#include <algorithm>
#include <bit>

namespace paretune::expression {
namespace {

void write_canonical(const Node& node, std::string& out) {
    if (node.op == Op::constant) {
        Scratch scratch;
        out += represent(node.constant, scratch);
        return;
    }
    if (node.op == Op::variable) {
        out += node.name;
        return;
    }
    // These words are part of stored fingerprints, so they must outlive any reordering of Op.
    static const std::map<Op, std::string_view> words{{Op::conditional, "if"},
                                                      {Op::list, "[]"},
                                                      {Op::tuple, "()"},
                                                      {Op::index, "[i]"},
                                                      {Op::slice, "[:]"},
                                                      {Op::omitted, "None"},
                                                      {Op::comprehension, "[for]"},
                                                      {Op::until_true, "[for]"},
                                                      {Op::until_false, "[for]"},
                                                      {Op::loop, "for"},
                                                      {Op::filter, "[if]"}};
    out += '(';
    out += node.op == Op::call          ? node.function->name
           : node.op <= Op::logical_not ? spelling(node.op)
                                        : words.at(node.op);
    out += node.op == Op::loop ? " " + node.name : "";
    for (const Node* operand : node.operands) {
        out += ' ';
        write_canonical(*operand, out);
    }
    out += ')';
}

void require_values(const Tree& tree, const Bindings& values, std::string_view except = {}) {
    for (const std::string& name : tree.variables) {
        if (name != except && !values.contains(name)) {
            throw EvaluationError("{} needs a value for \"{}\"", excerpt(tree.text), name);
        }
    }
}

[[noreturn]] void explain(const Tree& tree, const Bindings& values, const EvaluationError& error) {
    Bindings used;
    for (const std::string& name : tree.variables) {
        used.insert(*values.find(name));
    }
    throw EvaluationError("{}{}: {}", excerpt(tree.text), used.empty() ? "" : " with " + to_text(used), error.what());
}

auto evaluate_into(const Expression& expression, const Bindings& values, const auto& convert) {
    Evaluator evaluator(expression, values);
    require_values(evaluator.tree(), values);
    try {
        return convert(evaluator.run_strictly(*evaluator.tree().root), evaluator.scratch());
    } catch (const EvaluationError& error) {
        explain(evaluator.tree(), values, error);
    }
}

void store(const Column& column, std::span<Scalar> out) {
    const auto each = [&](const auto& convert) {
        for (std::size_t lane = 0; lane < out.size(); ++lane) {
            out[lane] = convert(column.bits[lane]);
        }
    };
    if (column.kind == Kind::real) {
        each([](std::int64_t bits) { return std::bit_cast<double>(bits); });
    } else if (column.kind == Kind::integer) {
        each([](std::int64_t bits) { return bits; });
    } else {
        each([](std::int64_t bits) { return bits != 0; });
    }
}

} // namespace

Expression::Expression(std::string_view text, std::span<const std::string> names) : tree_(parse(text, names)) {}

const std::string& Expression::text() const {
    return tree_->text;
}

std::string Expression::canonical_text() const {
    std::string text;
    write_canonical(*tree_->root, text);
    return text;
}

std::vector<std::string> Expression::variables() const {
    return tree_->variables;
}

Scalar Expression::evaluate(const Bindings& values) const {
    return evaluate_into(*this, values, [](Value value, Scratch&) { return to_scalar(value); });
}

std::vector<Scalar> Expression::evaluate_list(const Bindings& values) const {
    return evaluate_into(*this, values, [](Value value, Scratch& scratch) {
        if (!value.is_sequence()) {
            throw EvaluationError("it gives {} where a list is needed; put it in [brackets]", type_name(value));
        }
        std::vector<Scalar> list;
        for (const Value item : collect(Kind::list, value, scratch).sequence->items) {
            scratch.spend(item.kind == Kind::string ? std::ssize(*item.string) : 0);
            list.push_back(to_scalar(item));
        }
        return list;
    });
}

bool Expression::holds(const Bindings& values) const {
    return evaluate_into(*this, values, [](Value value, Scratch&) { return value.truth(); });
}

void Expression::tabulate(const Bindings& values, std::string_view index, std::int64_t first,
                          std::span<Scalar> out) const {
    require_values(*tree_, values, index);
    const std::size_t slot = std::ranges::find(tree_->variables, index) - tree_->variables.begin();
    if (slot == tree_->variables.size()) {
        std::ranges::fill(out, evaluate(values));
        return;
    }
    Evaluator evaluator(*this, values);
    Columns columns(evaluator, slot);
    std::int64_t at = first;
    try {
        while (!out.empty()) {
            const std::span<Scalar> block = out.first(std::min(out.size(), Column::lanes));
            out = out.subspan(block.size());
            if (const Column* column = columns.compute(at)) {
                store(*column, block);
                at += std::ssize(block);
                continue;
            }
            for (Scalar& element : block) {
                evaluator.set(slot, Value::of(at));
                element = to_scalar(evaluator.run_strictly(*tree_->root));
                ++at;
            }
        }
    } catch (const EvaluationError& error) {
        Bindings all = values;
        all[std::string(index)] = at;
        explain(*tree_, all, error);
    }
}

} // namespace paretune::expression
