#pragma once

#include "support/scalar.hpp"

#include <string_view>
#include <vector>

namespace paretune::reproduce {

/// One file of meta/experiments.
struct Description {
    std::string name;
    std::string title;
    std::string method;
    /// What to measure. A single value is a list of one.
    std::map<std::string, std::vector<Scalar>> plan;
    /// The report's figures, as tables of rows.
    std::map<std::string, std::vector<Bindings>> published;
    /// What to know when comparing with them, and the mistakes that an exact reproduction has to repeat.
    std::vector<std::string> notes;
    std::vector<std::string> slips;

    std::string text(const std::string& key) const { return to_text(plan.at(key).front()); }
    double number(const std::string& key) const { return *to_number(plan.at(key).front()); }
    std::size_t count(const std::string& key) const { return static_cast<std::size_t>(number(key)); }
    std::vector<std::string> texts(const std::string& key) const;
};

/// `name` is P1 to P6, in either case. Throws InputError.
Description describe(std::string name);

inline double number_in(const Bindings& row, const std::string& key) {
    return *to_number(row.at(key));
}

} // namespace paretune::reproduce
