#pragma once

#include "repo/result.hpp"

#include <algorithm>
#include <array>

// What the formats call the same things. Readers and writers share these.

namespace paretune::exchange {

/// A cost of tuning one configuration.
struct CostNames {
    std::string_view own;
    std::string_view kernel_tuner;
    std::string_view t4;
    std::string_view ktt;
};

constexpr std::array<CostNames, 7> cost_names{{
    {"build_time", "compile_time", "compilation", "CompilationOverhead"},
    {"verification_time", "verification_time", "validation", "ValidationOverhead"},
    {"benchmark_time", "benchmark_time", "benchmark", ""},
    {"strategy_time", "strategy_time", "search_algorithm", "SearcherOverhead"},
    {"framework_time", "framework_time", "framework", "TotalOverhead"},
    {"transfer_time", "transfer_time", "data", "DataMovementOverhead"},
    {"profiling_time", "profiling_time", "profiling_overhead", "ProfilingOverhead"},
}};

/// Whether a metric is known to be a time, which is in seconds here and in the file's unit there. A metric that a user
/// named has a unit of the user's choosing, so it keeps its value.
inline bool is_time(std::string_view metric) {
    constexpr std::array<std::string_view, 5> measured{"time", "time_min", "time_expected", "time_with_transfers",
                                                       "wall_time"};
    return std::ranges::count(measured, metric) > 0 || std::ranges::count(cost_names, metric, &CostNames::own) > 0;
}

/// Kernel Tuner's words for a failure.
inline bool is_failure_marker(std::string_view text) {
    return text == "RuntimeFailedConfig" || text == "CompilationFailedConfig" || text == "InvalidConfig" ||
           text == "ErrorConfig";
}

/// The other formats know fewer kinds of failure, so ours goes along under this key.
constexpr std::string_view own_status_key = "paretune_status";

inline std::optional<repo::Status> own_status(std::string_view name) {
    using enum repo::Status;
    for (const repo::Status status : {wrong, build_failed, launch_failed, crashed, timeout}) {
        if (name_of(status) == name) {
            return status;
        }
    }
    return std::nullopt;
}

} // namespace paretune::exchange
