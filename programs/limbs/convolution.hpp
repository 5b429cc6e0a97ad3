#pragma once

#include "programs/host/device.hpp"
#include "programs/limbs/patches.hpp"

#include <functional>

namespace paretune::limbs {

/// How the kernels are built and launched. None of it changes the result beyond rounding. 0 suits the device.
struct Tuning {
    /// "fft" or "direct".
    std::string method = "fft";
    /// Pixels in a work-item's vector.
    int lanes = 0;
    /// Orientations convolved in one launch: 2, 4, 6 or 12.
    int batch = 4;
    /// Rows for each work-item of the direct convolution.
    int rows = 4;
    /// The most pixels along a side of a patch.
    int patch = 512;
    /// Work-items in a group over pixels, and in one that shares a Fourier transform.
    int group = 0;
    int fft_group = 0;
    std::vector<std::string> build_flags;
};

/// What both ways to convolve work with. `tuning` has its lanes and group chosen.
struct Workspace {
    host::Device device;
    host::Program program;
    Tuning tuning;
    Patches patches;
    /// Three planes, and three for each filter of a batch.
    host::Buffer patch;
    host::Buffer responses;
};

/// Queues the work that fills the responses for one batch of filters. Each patch's batches come in order, from 0.
using Convolution = std::function<void(int batch)>;

Convolution direct_convolution(const Workspace& space, const std::vector<Filter>& filters);

/// The local memory in which a work-group transforms its strip.
constexpr std::size_t strip_bytes(int length, int lanes) {
    return 2 * sizeof(float) * lanes * length;
}

/// Throws InputError if a strip of the patch does not fit the device's local memory.
Convolution fft_convolution(const Workspace& space, const std::vector<Filter>& filters);

} // namespace paretune::limbs
