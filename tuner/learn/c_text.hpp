#pragma once

#include "support/scalar.hpp"

#include <set>

// Users' text in C source, where it must stay text.

namespace paretune::learn {

/// A string literal of printable ASCII, safe from trigraphs. It holds no "$", which stands for the prefix of our own
/// names.
std::string c_string(std::string_view text);

/// A `double` literal that is exactly `value`, which is finite.
std::string c_double(double value);

/// Hands out identifiers that are like the names given, distinct, and not reserved in C or C++.
class Identifiers {
public:
    /// The same for the same name.
    const std::string& of(const std::string& name);

private:
    std::map<std::string, std::string> given_;
    std::set<std::string> taken_;
};

} // namespace paretune::learn
