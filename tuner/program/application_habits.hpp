#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace paretune::program {

/// What the sources of a C or C++ application give away about tuning it.
struct ApplicationHabits {
    /// Integers defined under their own #ifndef and named like a choice of method, with their values.
    std::map<std::string, std::int64_t> knobs;
    /// What it prints after a time or a rate, such as " ms". Those numbers differ from run to run.
    std::set<std::string> printed_units;
    /// Options without which it would not build or run as meant.
    std::set<std::string> options;

    void learn_from(std::string_view source);
};

} // namespace paretune::program
