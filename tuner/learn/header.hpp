#pragma once

#include "tuner/learn/pose.hpp"
#include "tuner/learn/selector.hpp"

#include <functional>
#include <set>

namespace paretune::learn {

struct HeaderDevice {
    /// Empty if it stands for any device.
    std::string name;
    /// What drivers have called it.
    std::vector<std::string> other_names;
    const Case* source = nullptr;
    Selector selector;
    /// The winner for the usual inputs.
    std::size_t tuned = 0;
};

struct HeaderPlan {
    /// Made into the start of every identifier.
    std::string prefix;
    /// At least one. All have the same features.
    std::vector<HeaderDevice> devices;
    const Rules* rules = nullptr;
    /// What to give the compiler for a configuration. Unset if nothing says.
    std::function<std::string(const Bindings&)> options;
    /// The inputs and definitions that the compiler needs as macros. `options` covers those that a configuration fixes.
    std::vector<std::string> macros;
    /// Those that are floats even when whole.
    std::set<std::string> real_sizes;
};

/// A header for C99 and C++ that needs no other file. docs/learn.md describes its functions.
std::string c_header(const HeaderPlan& plan);

} // namespace paretune::learn
