#include "tuner/space/rule.hpp"

#include <algorithm>

namespace paretune::space {
namespace {

using expression::Kind;
using expression::Node;
using expression::Op;

constexpr Work exception_work = 1000;

void gather(const Node& node, bool split, std::vector<const Node*>& conjuncts) {
    if (split && node.op == Op::logical_and) {
        gather(*node.operands[0], split, conjuncts);
        gather(*node.operands[1], split, conjuncts);
    } else {
        conjuncts.push_back(&node);
    }
}

void mark_slots(const Node& node, std::vector<bool>& read) {
    if (node.op == Op::variable) {
        read[node.slot] = true;
    }
    for (const Node* operand : node.operands) {
        mark_slots(*operand, read);
    }
}

bool agree_on(const std::vector<std::string>& names, const Bindings& a, const Bindings& b) {
    return std::ranges::all_of(names, [&](const std::string& name) {
        return a.contains(name) ? b.contains(name) && a.at(name) == b.at(name) : !b.contains(name);
    });
}

} // namespace

Rule::Rule(const Definition& definition, std::size_t constraint, const Bindings& sizes, const Node& root)
    : constraint_(constraint), definition_(&definition), sizes_(&sizes), root_(&root),
      evaluator_(definition.constraints[constraint], sizes) {
    const expression::Tree& tree = evaluator_.tree();
    std::vector<bool> read(tree.slots);
    mark_slots(root, read);
    for (std::size_t slot = 0; slot < tree.variables.size(); ++slot) {
        if (!read[slot]) {
            continue;
        }
        const std::string& name = tree.variables[slot];
        const auto parameter = std::ranges::find(definition.parameters, name, &Parameter::name);
        if (parameter != definition.parameters.end()) {
            inputs_.push_back(
                {slot, static_cast<std::size_t>(parameter - definition.parameters.begin()), parameter->values.data()});
        } else if (!sizes.contains(name)) {
            throw InputError("the constraint {} reads \"{}\", which is neither a parameter nor a size",
                             expression::excerpt(tree.text), name);
        }
    }
}

void Rule::accept(std::initializer_list<Verdict> verdicts) {
    accepted_ = 0;
    for (const Verdict verdict : verdicts) {
        accepted_ |= 1U << static_cast<unsigned>(verdict);
    }
}

Verdict Rule::evaluate(const Node& node, const Point& point, Work& work) {
    for (const Input& input : inputs_) {
        evaluator_.set(input.slot, expression::Value::borrow(input.values[point[input.parameter]]));
    }
    work += node.weight + std::ssize(inputs_);
    try {
        value_ = evaluator_.run(node);
    } catch (const expression::EvaluationError& error) {
        work += exception_work + evaluator_.scratch().spent();
        error_ = error.what();
        return Verdict::breaks;
    }
    work += evaluator_.scratch().spent();
    if (evaluator_.scratch().divided_by_zero()) {
        return Verdict::divides_by_zero;
    }
    return value_.truth() ? Verdict::holds : Verdict::fails;
}

bool Rule::admits(const Point& point, Work& work) {
    const Verdict verdict = evaluate(*root_, point, work);
    if (verdict > Verdict::fails && fault(verdict).empty()) {
        Bindings values;
        for (const Input& input : inputs_) {
            values[definition_->parameters[input.parameter].name] = input.values[point[input.parameter]];
        }
        const std::string text = expression::excerpt(evaluator_.tree().text);
        const std::string where = values.empty() ? "" : " with " + to_text(values);
        if (verdict == Verdict::breaks) {
            breakage_ = fmt::format("the constraint {} cannot be evaluated{}: {}", text, where, error_);
        } else {
            division_ =
                fmt::format("the constraint {} divides by zero{}; such configurations are left out", text, where);
        }
    }
    return (accepted_ >> static_cast<unsigned>(verdict) & 1U) != 0;
}

void Rule::append_value(const Node& part, const Point& point, std::string& key, Work& work) {
    const Verdict verdict = evaluate(part, point, work);
    if (verdict > Verdict::fails) {
        key += verdict == Verdict::breaks ? '!' : '/';
        return;
    }
    key += static_cast<char>(value_.kind);
    if (value_.is_number()) {
        key.append(reinterpret_cast<const char*>(&value_.whole),
                   value_.kind == Kind::boolean ? 1 : sizeof value_.whole);
    } else {
        expression::Scratch scratch;
        key += represent(value_, scratch);
    }
}

std::deque<Rule> make_rules(const Definition& definition, std::span<const Bindings> sizes, bool split) {
    static const Bindings no_sizes;
    const std::span<const Bindings> sets = sizes.empty() ? std::span(&no_sizes, 1) : sizes;
    std::deque<Rule> rules;
    for (std::size_t constraint = 0; constraint < definition.constraints.size(); ++constraint) {
        const expression::Evaluator reader(definition.constraints[constraint], no_sizes);
        std::vector<const Node*> conjuncts;
        gather(*reader.tree().root, split, conjuncts);
        for (std::size_t set = 0; set < sets.size(); ++set) {
            const auto repeats = [&](const Bindings& earlier) {
                return agree_on(reader.tree().variables, earlier, sets[set]);
            };
            if (std::ranges::any_of(sets.first(set), repeats)) {
                continue;
            }
            for (const Node* conjunct : conjuncts) {
                rules.emplace_back(definition, constraint, sets[set], *conjunct);
            }
        }
    }
    return rules;
}

Rules pointers_to(std::deque<Rule>& rules) {
    Rules pointers;
    for (Rule& rule : rules) {
        pointers.push_back(&rule);
    }
    return pointers;
}

bool all_admit(const Rules& rules, const Point& point, Work& work) {
    return std::ranges::all_of(rules, [&](Rule* rule) { return rule->admits(point, work); });
}

} // namespace paretune::space
