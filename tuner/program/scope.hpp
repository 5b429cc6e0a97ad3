#pragma once

#include "tuner/expression/expression.hpp"
#include "tuner/program/document.hpp"

#include <set>

namespace paretune::program {

enum class Role { size, parameter, macro, metric, index };

/// The names that a program file has declared so far, and the reader of its expressions.
class Scope {
public:
    /// A name that the file does not declare but can use.
    void provide(const std::string& name, Role role);

    /// Declares `member`'s key, which must be a C identifier and new.
    void declare(const Node& member, Role role);

    /// A number, or an expression over names that have one of `roles`. One without names is tried at once.
    expression::Expression formula(const Node& node, std::initializer_list<Role> roles);

    /// A parameter's values, from a list or from an expression that gives one. Never empty.
    std::vector<Scalar> values(const Node& node);

    std::optional<Role> role_of(std::string_view name) const;
    std::vector<std::string> names_of(Role role) const;
    bool was_read(std::string_view name) const { return read_.contains(name); }

private:
    std::vector<std::string> names_;
    std::map<std::string, Role, std::less<>> roles_;
    std::set<std::string, std::less<>> read_;
    std::size_t formulas_read_ = 0;
    std::size_t values_read_ = 0;
};

} // namespace paretune::program
