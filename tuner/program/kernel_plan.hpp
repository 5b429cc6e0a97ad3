#pragma once

#include "datasets/element_type.hpp"
#include "tuner/program/fill.hpp"
#include "tuner/program/workload.hpp"

#include <cstdint>
#include <memory>
#include <span>

// A kernel program reduced to plain numbers, which is all that a worker needs to know.

namespace paretune::program {

struct BufferPlan {
    std::string name;
    datasets::ElementType type;
    Fill fill;
    bool output = false;
    Tolerance tolerance;
    /// The right content after a run, in the buffer's type, if the file names one.
    std::shared_ptr<const std::string> expected;
};

struct Argument {
    using Kind = ArgumentKind;
    Kind kind = Kind::buffer;
    /// The buffer's index, or the bytes of local memory.
    std::uint64_t number = 0;
    /// For a value.
    datasets::ElementType type;
    std::vector<std::uint8_t> bytes;
};

struct Launch {
    std::string kernel;
    /// One to three positive sizes. `local` and `offset` have as many, or none.
    std::vector<std::uint64_t> global;
    std::vector<std::uint64_t> local;
    std::vector<std::uint64_t> offset;
    std::vector<Argument> args;
};

/// One configuration on one workload.
struct KernelPlan {
    /// The parameters that are not flags, and the file's own macros. Sizes are in the Workload.
    Bindings macros;
    /// The file's options, then the flag parameters.
    std::string options;
    /// Elements in each buffer.
    std::vector<std::uint64_t> counts;
    std::vector<Launch> launches;
};

/// Why a configuration cannot be launched, with the remedy: a size that is zero, or not a multiple of the local size.
struct Refusal {
    std::string reason;
};

/// The sizes to define as macros: all but those that the source uses as names of its own, as in `int n`.
Bindings size_macros(const Program& program, const Workload& workload);

/// In the order that `Argument::number` and `KernelPlan::counts` use. Throws InputError.
std::vector<BufferPlan> plan_buffers(const Program& program, const Workload& workload);

std::variant<KernelPlan, Refusal> plan_kernel(const Program& program, const Workload& workload, const Bindings& config);

/// The reference steps under the default configuration, if `verify` names any. Throws InputError.
std::optional<KernelPlan> plan_reference(const Program& program, const Workload& workload, const Bindings& config);

} // namespace paretune::program
