#pragma once

#include "datasets/element_type.hpp"
#include "support/scalar.hpp"
#include "tuner/expression/expression.hpp"
#include "tuner/program/command_body.hpp"
#include "tuner/program/kernel_body.hpp"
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

/// Only a search space, as a CUDA T1 file or imported results give: it can be checked and queried but not run.
struct NoBody {
    /// What stands in the way, with the remedy.
    std::string why;
    /// Empty if unknown.
    std::string kernel;
    /// Those that its results have, besides the time.
    std::vector<std::string> metrics;
};

/// How the file wants to be tuned. The command line overrides it.
struct SearchWishes {
    std::string strategy;
    std::optional<std::size_t> budget;
    /// A budget as a share of the space.
    std::optional<double> fraction;
    std::optional<double> seconds;
};

struct Size {
    std::string name;
    /// Over the sizes before it and those that a dataset gives.
    expression::Expression formula;
    /// Written like 2.0, so it stays a float. Any other whole value becomes an integer.
    bool is_real = false;
};

/// How a program takes a dataset.
struct DatasetUse {
    /// A bundled name or a file relative to the program file; empty if the user must name one.
    std::string default_name;
    /// The type whose elements the size `count` counts.
    datasets::ElementType type;
    /// Which of `dataset_size_names()` the program's expressions read.
    std::vector<std::string> sizes_read;
    /// Whether the program also runs without one.
    bool is_optional = false;
};

/// A program file, parsed and checked.
struct Program {
    std::string name;
    std::string description;
    std::filesystem::path file;
    std::vector<Size> sizes;
    std::optional<DatasetUse> dataset;
    space::Definition space;
    /// What the file says of the default configuration, which may be part of it or nothing.
    Bindings stated_default;
    std::vector<DerivedMetric> metrics;
    /// At least one.
    std::vector<Objective> objectives;
    std::vector<expression::Expression> requirements;
    std::variant<NoBody, KernelBody, CommandBody> body;
    /// Covers all that can change a result, except value lists, constraints, the default, sizes and datasets.
    /// For a command it rests on the files that were last seen to be read: see `current_fingerprint` in inputs.hpp.
    std::string fingerprint;
    SearchWishes search;
    /// The results that a T1 file names for simulation; empty if none.
    std::filesystem::path recording;
    /// How a T1 file was understood.
    std::vector<std::string> notes;
};

/// `name` is a bundled name, a program file, a folder that holds program.json, or a T1 file. Throws InputError.
Program load(std::string_view name);

std::vector<std::string> bundled_names();

/// Read without loading the program.
std::string bundled_description(std::string_view name);

/// width, height and count.
const std::vector<std::string>& dataset_size_names();

/// The metrics that every run of this program yields, without the derived ones. For a kernel: time, time_min,
/// time_expected, time_variation, time_with_transfers, build_time and max_error. For a command: the four times,
/// wall_time, peak_memory, build_time, binary_size, and those that its file says it reports.
std::vector<std::string> measured_metrics(const Program& program);

/// Whether a run may yield further metrics, which only running it can show.
inline bool has_open_metrics(const Program& program) {
    return std::holds_alternative<CommandBody>(program.body);
}

} // namespace paretune::program
