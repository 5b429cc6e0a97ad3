#pragma once

#include "programs/bodyparts/engine.hpp"
#include "programs/bodyparts/level.hpp"

namespace paretune::bodyparts {

/// The `wanted` MiB for histograms, or as many as the device can spare.
int affordable_memory(const host::Device& device, int wanted);

/// One batch's histograms on a device, with the kernels that fill and judge them.
struct Histograms {
    Histograms(const host::Device& target, const Recipe& recipe, const Tuning& tuning);

    std::size_t row_size() const { return std::size_t{bins} * features; }
    std::vector<std::uint32_t> read(const Batch& batch) const;
    void write(const std::vector<std::uint32_t>& values) const;

    /// One work-item for each vector of features in each of `count` things. The kernel must check both bounds.
    void run(const host::Kernel& kernel, std::size_t count, const auto&... arguments) const {
        const std::size_t across = std::min<std::size_t>(group, std::bit_floor<std::size_t>(vectors));
        engine.device.run(kernel, host::Range(vectors, std::max<std::size_t>(count, 1)), {across, group / across},
                          arguments...);
    }

    Engine engine;
    cl_int features;
    cl_int vectors;
    std::size_t group;
    std::size_t most_rows;
    host::Buffer counts;
};

} // namespace paretune::bodyparts
