#pragma once

#include "datasets/dataset.hpp"
#include "tuner/expression/expression.hpp"
#include "tuner/program/fill.hpp"

#include <set>

// A kernel program as its file states it. kernel_plan.hpp turns the expressions into numbers.

namespace paretune::program {

/// What the file leaves out takes a default that scales with the data.
struct Tolerance {
    std::optional<double> rtol;
    std::optional<double> atol;
    /// A bound on the sum of a buffer's absolute errors.
    std::optional<double> total_error;
};

struct Buffer {
    std::string name;
    datasets::ElementType type;
    /// Absent if the data decides.
    std::optional<expression::Expression> count;
    /// Its `data` is left empty: that comes from `fill_file`, or without one from the dataset.
    Fill fill;
    /// `fill.formula`, parsed.
    std::optional<expression::Expression> fill_formula;
    std::shared_ptr<const datasets::Dataset> fill_file;
    std::shared_ptr<const datasets::Dataset> expected_file;
    bool output = false;
    Tolerance tolerance;
    /// The right content as a formula like a fill's, in place of `expected_file`.
    std::optional<expression::Expression> expected_formula;
    /// A dataset, if one is given, takes the place of `fill`.
    bool dataset_replaces_fill = false;
};

enum class ArgumentKind { buffer, value, local };

struct StepArgument {
    ArgumentKind kind = ArgumentKind::buffer;
    std::size_t buffer = 0;
    datasets::ElementType type;
    /// One for each lane of a value, or the bytes of local memory.
    std::vector<expression::Expression> values;
};

struct Step {
    std::string kernel;
    std::vector<expression::Expression> global;
    std::vector<expression::Expression> local;
    std::vector<expression::Expression> offset;
    std::vector<StepArgument> args;
};

struct Macro {
    std::string name;
    /// Over the parameters, the sizes and the macros before it.
    expression::Expression formula;
};

/// What a kernel program builds and launches.
struct KernelBody {
    /// All sources as one text, with their headers written in and `#line` directives that keep messages right.
    std::string source;
    std::string options;
    std::vector<Macro> macros;
    std::vector<Buffer> buffers;
    std::vector<Step> steps;
    std::vector<Step> reference_steps;
    /// The sizes whose names the source declares or calls, so that a macro would break it.
    std::set<std::string, std::less<>> own_names;
    /// The sources and their headers, as they were named.
    std::set<std::filesystem::path> files;
};

} // namespace paretune::program
