#include "tuner/space/rule.hpp"

#include <algorithm>
#include <set>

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

void gather_slots(const Node& node, std::set<std::size_t>& slots) {
    if (node.op == Op::variable) {
        slots.insert(node.slot);
    }
    for (const Node* operand : node.operands) {
        gather_slots(*operand, slots);
    }
}

bool agree_on(const std::vector<std::string>& names, const Bindings& a, const Bindings& b) {
    return std::ranges::all_of(names, [&](const std::string& name) {
        return a.contains(name) ? b.contains(name) && a.at(name) == b.at(name) : !b.contains(name);
    });
}

} // namespace

Rule::Rule(const Definition& definition, std::size_t constraint, const Bindings& sizes)
    : constraint_(constraint), definition_(&definition),
      evaluator_(std::make_shared<expression::Evaluator>(definition.constraints[constraint], sizes)),
      root_(evaluator_->tree().root) {
    const expression::Tree& tree = evaluator_->tree();
    for (std::size_t slot = 0; slot < tree.variables.size(); ++slot) {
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

Rule::Rule(const Rule& whole, const Node& root)
    : constraint_(whole.constraint_), definition_(whole.definition_), evaluator_(whole.evaluator_), root_(&root) {
    std::set<std::size_t> slots;
    gather_slots(root, slots);
    std::ranges::copy_if(whole.inputs_, std::back_inserter(inputs_),
                         [&](const Input& input) { return slots.contains(input.slot); });
}

void Rule::accept(std::initializer_list<Verdict> verdicts) {
    accepted_ = 0;
    for (const Verdict verdict : verdicts) {
        accepted_ |= 1U << static_cast<unsigned>(verdict);
    }
}

Verdict Rule::evaluate(const Node& node, const Point& point, Work& work) {
    for (const Input& input : inputs_) {
        evaluator_->set(input.slot, expression::Value::borrow(input.values[point[input.parameter]]));
    }
    work += node.weight + std::ssize(inputs_);
    try {
        value_ = evaluator_->run(node);
    } catch (const expression::EvaluationError& error) {
        work += exception_work + evaluator_->scratch().spent();
        error_ = error.what();
        return Verdict::breaks;
    }
    work += evaluator_->scratch().spent();
    if (evaluator_->scratch().divided_by_zero()) {
        return Verdict::divides_by_zero;
    }
    return value_.truth() ? Verdict::holds : Verdict::fails;
}

bool Rule::admits(const Point& point, Work& work) {
    const Verdict verdict = evaluate(*root_, point, work);
    evaluator_->scratch().reset();
    if (verdict > Verdict::fails && fault(verdict).empty()) {
        Bindings values;
        for (const Input& input : inputs_) {
            values[definition_->parameters[input.parameter].name] = input.values[point[input.parameter]];
        }
        const std::string text = expression::excerpt(evaluator_->tree().text);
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
    } else if (value_.is_number()) {
        key += static_cast<char>(value_.kind);
        key.append(reinterpret_cast<const char*>(&value_.whole),
                   value_.kind == Kind::boolean ? 1 : sizeof value_.whole);
    } else {
        key += represent(value_, evaluator_->scratch());
    }
    evaluator_->scratch().reset();
}

std::deque<Rule> make_rules(const Definition& definition, std::span<const Bindings> sizes, bool split) {
    static const Bindings no_sizes;
    const std::span<const Bindings> sets = sizes.empty() ? std::span(&no_sizes, 1) : sizes;
    std::deque<Rule> rules;
    for (std::size_t constraint = 0; constraint < definition.constraints.size(); ++constraint) {
        const std::vector<std::string> names = definition.constraints[constraint].variables();
        for (std::size_t set = 0; set < sets.size(); ++set) {
            const auto repeats = [&](const Bindings& earlier) { return agree_on(names, earlier, sets[set]); };
            if (std::ranges::any_of(sets.first(set), repeats)) {
                continue;
            }
            const Rule whole(definition, constraint, sets[set]);
            std::vector<const Node*> conjuncts;
            gather(whole.root(), split, conjuncts);
            for (const Node* conjunct : conjuncts) {
                rules.emplace_back(whole, *conjunct);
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
