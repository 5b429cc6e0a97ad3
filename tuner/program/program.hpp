#pragma once

#include "datasets/element_type.hpp"
#include "support/scalar.hpp"
#include "tuner/expression/expression.hpp"
#include "tuner/space/definition.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace paretune::program {

struct Objective {
    std::string metric;
    bool maximize = false;
    bool operator==(const Objective&) const = default;
};

struct DerivedMetric {
    std::string name;
    /// Over the parameters, the sizes, the measured metrics and the derived ones before it.
    expression::Expression formula;
};

/// Only a search space, as a T1 file gives: it can be checked but not run.
struct NoBody {};

/// What a kernel program builds and launches.
struct KernelBody {
    /// All sources as one text, with their headers written in and `#line` directives that keep messages right.
    std::string source;
};

/// A program file, parsed and checked.
struct Program {
    std::string name;
    std::string description;
    std::filesystem::path file;
    space::Definition space;
    /// What the file says of the default configuration, which may be part of it or nothing.
    Bindings stated_default;
    std::vector<DerivedMetric> metrics;
    /// At least one.
    std::vector<Objective> objectives;
    std::vector<expression::Expression> requirements;
    std::variant<NoBody, KernelBody> body;
    /// Covers all that can change a result, except value lists, constraints, the default, sizes and datasets.
    std::string fingerprint;
};

/// `name` is a bundled name, a program file, a folder that holds program.json, or a T1 file. Throws InputError.
Program load(std::string_view name);

/// The metrics that every run of this program yields, without the derived ones. For a kernel: time, time_min,
/// time_expected, time_variation, time_with_transfers, build_time and max_error.
std::vector<std::string> measured_metrics(const Program& program);

} // namespace paretune::program
