#include "tuner/program/scope.hpp"

#include "tuner/program/c_tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace paretune::program {
namespace {

constexpr std::size_t most_names = 4096;
constexpr std::size_t most_formulas = 20'000;
constexpr std::size_t most_values = 2'000'000;

std::string_view noun(Role role) {
    constexpr std::array<std::string_view, 5> nouns = {"a size", "a parameter", "a macro", "a metric",
                                                       "the index in a fill"};
    return nouns.at(static_cast<std::size_t>(role));
}

} // namespace

void Scope::provide(const std::string& name, Role role) {
    if (names_.size() == most_names) {
        throw InputError("a program has at most {} names; remove some", most_names);
    }
    if (roles_.emplace(name, role).second) {
        names_.push_back(name);
    }
}

void Scope::declare(const Node& member, Role role) {
    const std::string& name = member.key();
    if (!is_identifier(name)) {
        member.fail("the name of {} must be a C identifier; use letters, digits and _, and no digit first", noun(role));
    }
    if (const std::optional<Role> earlier = role_of(name)) {
        member.fail("\"{}\" is already {}; choose another name", name, noun(*earlier));
    }
    member.blame([&] { provide(name, role); });
}

expression::Expression Scope::formula(const Node& node, std::initializer_list<Role> roles) {
    if (++formulas_read_ > most_formulas) {
        node.fail("a program has at most {} expressions; remove some", most_formulas);
    }
    const std::string text = to_text(node.scalar());
    const auto is_allowed = [&](const std::string& name) { return std::ranges::count(roles, roles_.at(name)) != 0; };
    expression::Expression formula = node.blame([&] {
        try {
            return expression::Expression(text, names_);
        } catch (const InputError&) {
            // Fails again, but suggests only the names that may stand here.
            std::vector<std::string> allowed;
            std::ranges::copy_if(names_, std::back_inserter(allowed), is_allowed);
            return expression::Expression(text, allowed);
        }
    });
    for (const std::string& name : formula.variables()) {
        if (!is_allowed(name)) {
            std::vector<std::string_view> allowed;
            std::ranges::transform(roles, std::back_inserter(allowed), noun);
            node.fail("\"{}\" is {}, which cannot be used here; use a number or {}", name, noun(roles_.at(name)),
                      fmt::join(allowed, " or "));
        }
        read_.insert(name);
    }
    if (formula.variables().empty()) {
        node.blame([&] { return formula.holds({}); });
    }
    return formula;
}

std::vector<Scalar> Scope::values(const Node& node) {
    std::vector<Scalar> values;
    if (node.is_text()) {
        try {
            values = expression::Expression(node.text(), {}).evaluate_list({});
        } catch (const InputError& error) {
            node.fail("{} (values are a list, or an expression that gives one, as in \"range(1, 9)\")", error.what());
        }
    } else {
        std::ranges::transform(node.items(), std::back_inserter(values), &Node::scalar);
    }
    if (values.empty()) {
        node.fail("there are no values; give at least one");
    }
    values_read_ += values.size();
    if (values_read_ > most_values) {
        node.fail("the parameters have more than {} values in all; use coarser steps", most_values);
    }
    return values;
}

std::optional<Role> Scope::role_of(std::string_view name) const {
    const auto entry = roles_.find(name);
    return entry == roles_.end() ? std::nullopt : std::optional(entry->second);
}

std::vector<std::string> Scope::names_of(Role role) const {
    std::vector<std::string> names;
    std::ranges::copy_if(names_, std::back_inserter(names), [&](const auto& name) { return roles_.at(name) == role; });
    return names;
}

} // namespace paretune::program
