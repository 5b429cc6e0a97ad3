#pragma once

#include "datasets/element_type.hpp"
#include "tuner/program/workload.hpp"

#include <cstdint>
#include <memory>
#include <span>

// A kernel program reduced to plain numbers, which is all that a worker needs to know.

namespace paretune::program {

/// A recipe for a buffer's content. A longer buffer starts with the content of a shorter one.
struct Fill {
    enum class Kind { none, formula, random, data };
    Kind kind = Kind::none;
    /// Over the sizes and `i`, the index of a number in the buffer.
    std::string formula;
    std::uint64_t seed = 0;
    /// Random numbers lie in [low, high).
    double low = 0;
    double high = 1;
    /// Already in the buffer's type. Zeros follow if the buffer is longer.
    std::shared_ptr<const std::string> data;
};

/// Writes all of `out`. Not for `Kind::none`. Throws InputError if a formula fails or a value does not fit.
void materialize(const Fill& fill, datasets::ElementType type, const Bindings& sizes, std::span<std::byte> out);

/// What the file leaves out takes a default that scales with the data.
struct Tolerance {
    std::optional<double> rtol;
    std::optional<double> atol;
};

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
    enum class Kind { buffer, value, local };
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

/// In the order that `Argument::number` and `KernelPlan::counts` use. Throws InputError.
std::vector<BufferPlan> plan_buffers(const Program& program, const Workload& workload);

std::variant<KernelPlan, Refusal> plan_kernel(const Program& program, const Workload& workload, const Bindings& config);

/// The reference steps under the default configuration, if `verify` names any. Throws InputError.
std::optional<KernelPlan> plan_reference(const Program& program, const Workload& workload, const Bindings& config);

} // namespace paretune::program
