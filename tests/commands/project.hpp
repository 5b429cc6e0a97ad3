#pragma once

#include "tests/user/user.hpp"

namespace paretune::testing {

/// A user whose working folder holds a command program.
class Project : public User {
public:
    /// `members` are those of program.json, without the braces.
    void describe(const std::string& members) const;

    /// The parameter P takes `values` and is $1 of `script`, which is the run.
    void script(const std::string& values, const std::string& script, const std::string& more_members = "") const;

    Json tune(Words options = {}) const;

    /// The latest result for each value of P, by its text.
    std::map<std::string, Json> results() const;

    /// "1:ok 2:wrong".
    std::string statuses() const;

    std::string read(const std::string& name) const { return read_file(path() / name, 1 << 20); }
};

} // namespace paretune::testing
