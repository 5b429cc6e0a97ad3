#include "programs/gemm/tiling.hpp"

#include "support/error.hpp"

namespace paretune::gemm {

void Tiling::add_options(host::Arguments& arguments) {
    const std::vector<int> sides = {open, 1, 2, 4, 8, 16, 32, 64};
    arguments.section("Tiles of the matrix product (-1 suits the device)");
    arguments.choice("--rows", rows, {open, 1, 2, 3, 4, 6, 8, 12, 16}, "Rows for each work-item");
    arguments.choice("--vectors", vectors, {open, 1, 2, 3, 4}, "Vectors across for each work-item");
    arguments.choice("--lanes", lanes, {open, 1, 2, 4, 8, 16}, "Floats in a vector");
    arguments.choice("--wg-m", wg_m, sides, "Work-items down a group");
    arguments.choice("--wg-n", wg_n, sides, "Work-items across a group");
    arguments.choice("--staged", staged, {open, 0, 1, 2}, "Copy to local memory: 0 nothing, 1 B, 2 both A and B");
    arguments.choice("--depth", depth, {open, 8, 16, 32, 64, 128, 256}, "Terms in each such copy");
}

Tiling Tiling::settled(const host::Device& device) const {
    const int down = device.info<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE) >= 128 ? 16 : 4;
    // Eight vectors of sums fit the registers of any CPU. One with the widest vectors has twice as many.
    const int width = device.suitable_lanes();
    const Tiling usual =
        device.is_cpu() ? Tiling{width == 16 ? 8 : 4, 2, width, 8, 1, 0, 64} : Tiling{4, 1, 4, down, 8, 2, 16};
    Tiling result = *this;
    for (const auto field : {&Tiling::rows, &Tiling::vectors, &Tiling::lanes, &Tiling::wg_m, &Tiling::wg_n,
                             &Tiling::staged, &Tiling::depth}) {
        result.*field = this->*field == open ? usual.*field : this->*field;
    }
    // PoCL would abort the process instead of refusing.
    const std::size_t b_block = result.staged > 0 ? result.depth * result.vectors * result.wg_n * result.lanes : 0;
    const std::size_t a_block = result.staged > 1 ? (result.depth + 1) * result.wg_m * result.rows : 0;
    const std::size_t bytes = sizeof(float) * (a_block + b_block);
    if (const auto most = device.info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE); bytes > most) {
        throw InputError("these tiles need {} bytes of local memory, and the device has {}; lower --depth", bytes,
                         most);
    }
    return result;
}

std::vector<host::Define> Tiling::defines() const {
    return {{"ROWS", rows}, {"VECTORS", vectors}, {"LANES", lanes}, {"WG_M", wg_m},
            {"WG_N", wg_n}, {"STAGED", staged},   {"DEPTH", depth}};
}

host::Range Tiling::items(std::size_t m, std::size_t n, std::size_t slices) const {
    const std::size_t across = vectors * lanes;
    return {host::round_up(n, across * wg_n) / across, host::round_up(m, rows) / rows, slices};
}

host::Range Tiling::group() const {
    return {static_cast<std::size_t>(wg_n), static_cast<std::size_t>(wg_m), 1};
}

} // namespace paretune::gemm
