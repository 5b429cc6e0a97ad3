#pragma once

#include "tuner/program/program.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace paretune::cli {

/// The options that several commands share. Each means the same everywhere.
struct Options {
    std::string program;
    /// Empty for the default store.
    std::string store;
    std::vector<std::string> devices;
    std::vector<std::string> datasets;
    std::vector<std::string> sizes;

    /// From --minimize and --maximize, in the order given; empty for the program's own.
    std::vector<program::Objective> objectives;
    std::vector<std::string> requirements;

    std::string strategy;
    /// Whether that is the user's choice, and not just the default.
    bool names_strategy = false;
    std::optional<std::size_t> budget;
    std::optional<double> seconds;
    std::uint64_t seed = 0;

    std::optional<double> timeout;
    std::optional<double> build_timeout;
    std::optional<std::size_t> workers;
    bool allow_clocks = false;

    /// NAME=VALUE, from --set.
    std::vector<std::string> settings;
    bool all_versions = false;
    bool json = false;

    std::filesystem::path store_file() const;
};

/// "90", "500ms", "5s", "10m" or "2h" in seconds. Throws InputError.
double parse_duration(std::string_view option, std::string_view text);

} // namespace paretune::cli
