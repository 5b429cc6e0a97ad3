#pragma once

#include "programs/host/arguments.hpp"
#include "programs/host/device.hpp"

namespace paretune::gemm {

/// The macros of kernels/gemm/tile.cl. What is left open is chosen to suit the device.
struct Tiling {
    static constexpr int open = -1;

    int rows = open;
    int vectors = open;
    int lanes = open;
    int wg_m = open;
    int wg_n = open;
    int staged = open;
    int depth = open;

    void add_options(host::Arguments& arguments);

    /// With nothing left open. Throws InputError if the device has too little local memory for it.
    Tiling settled(const host::Device& device) const;

    std::vector<host::Define> defines() const;
    /// The work-items for a product of m rows and n columns, in `slices` copies.
    host::Range items(std::size_t m, std::size_t n, std::size_t slices = 1) const;
    host::Range group() const;
};

} // namespace paretune::gemm
