#pragma once

#include "tuner/program/kernel_plan.hpp"

#include <functional>

namespace paretune::measure {

/// A configuration's plan, with the sizes among its macros, or why it has none.
using Planned = std::variant<program::KernelPlan, program::Refusal>;

/// All that a bench needs of a kernel program. It rests on no file, so it can be sent to another machine.
struct KernelRecipe {
    struct Inputs {
        std::vector<program::BufferPlan> buffers;
        Bindings sizes;
        /// The steps that give the right outputs, if the program has any.
        std::optional<Planned> reference;
    };

    /// For messages.
    std::string file;
    std::string source;
    std::vector<std::string> kernels;
    /// See `Bench::needs_reference`.
    bool needs_reference = true;
    std::vector<Inputs> workloads;
    std::function<Planned(std::size_t workload, const Bindings& config)> plan;
};

/// `program` and `workloads` must outlive it. Throws InputError.
KernelRecipe recipe_of(const program::Program& program, std::span<const program::Workload> workloads,
                       const Bindings& default_config);

} // namespace paretune::measure
