#include "tuner/learn/rules.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace paretune::learn {

Bindings Rules::completed(Bindings values) const {
    for (const Definition& definition : definitions) {
        const auto is_known = [&](const std::string& name) { return values.contains(name); };
        try {
            if (std::ranges::all_of(definition.formula.variables(), is_known)) {
                values[definition.name] = definition.formula.evaluate(values);
            }
        } catch (const expression::EvaluationError&) {
            values.erase(definition.name);
        }
    }
    return values;
}

bool Rules::allow(Bindings config, const Bindings& inputs) const {
    config.insert(inputs.begin(), inputs.end());
    const Bindings values = completed(std::move(config));
    try {
        return std::ranges::all_of(constraints, [&](const auto& constraint) { return constraint.holds(values); });
    } catch (const expression::EvaluationError&) {
        return false;
    }
}

std::vector<std::string> Rules::names_behind(const expression::Expression& formula) const {
    std::set<std::string> names;
    std::ranges::copy(formula.variables(), std::inserter(names, names.end()));
    for (const Definition& definition : definitions | std::views::reverse) {
        if (names.erase(definition.name) > 0) {
            std::ranges::copy(definition.formula.variables(), std::inserter(names, names.end()));
        }
    }
    return {names.begin(), names.end()};
}

} // namespace paretune::learn
