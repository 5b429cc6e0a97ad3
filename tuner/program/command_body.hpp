#pragma once

#include "tuner/program/kernel_body.hpp"

// A command program as its file states it. command_plan.hpp fills in the placeholders.

namespace paretune::program {

/// Text with placeholders, such as "-DBLOCK={BLOCK}".
struct Template {
    struct Part {
        std::string text;
        /// Then `text` is its name.
        bool is_placeholder = false;
    };
    std::vector<Part> parts;

    bool uses(std::string_view name) const;
};

using CommandTemplate = std::vector<Template>;

/// A metric that is the first group of a regular expression's last match.
struct Pattern {
    std::string metric;
    std::string expression;
    double scale = 1;
};

/// A file that a run writes, and that must match the default's.
struct OutputFile {
    Template path;
    /// Absent for text.
    std::optional<datasets::ElementType> type;
    Tolerance tolerance;
};

enum class StdoutCheck { never, always, if_repeatable };

struct CommandBody {
    /// Run in order; none if there is nothing to build.
    std::vector<CommandTemplate> build;
    CommandTemplate run;
    std::map<std::string, Template> environment;
    /// How many cores a run may use. Over the parameters and the sizes.
    std::optional<expression::Expression> cores;
    /// The keys of the program's JSON line that the file declares.
    std::vector<std::string> reports;
    /// Metrics that the file uses without declaring them.
    std::vector<std::string> presumed;
    std::vector<Pattern> patterns;
    StdoutCheck stdout_check = StdoutCheck::if_repeatable;
    Tolerance stdout_tolerance;
    std::vector<OutputFile> outputs;
    /// Files and folders that results depend on, besides those that the default is seen to read.
    std::vector<std::filesystem::path> sources;
    /// Whether images are converted to binary PGM.
    bool wants_pgm = false;
    /// Whether results belong to an OpenCL device, and not to the host's processor.
    bool uses_opencl = false;
    /// A hash of all the above that can change a result. inputs.hpp adds the files' contents.
    std::string recipe;
};

} // namespace paretune::program
