#pragma once

#include "tuner/program/open_macros.hpp"

#include <array>

namespace paretune::program {

/// Guesses at how a kernel wants to be launched, from the idioms in its body and the names that it uses.
struct KernelHabits {
    std::size_t dimensions = 1;
    /// Integer arguments and macros that give the extent of the problem.
    Names extents;
    /// For each dimension, the extent that its index is compared with, or "".
    std::array<std::string_view, 3> bounds;
    /// An extent goes into arithmetic or a call, as it does to find a row of a matrix.
    bool steps_by_extent = false;
    /// Each work-item loops over a whole extent, as in a matrix product.
    bool loops_over_extent = false;
    /// It writes one result for each work-group, so the group's size changes the output.
    bool writes_per_group = false;
    /// Elements for each work-item that the source fixes, as in `x[4 * i]` or `vload4(i, x)`.
    std::int64_t stride = 1;
    /// For each dimension, the open macro or the number that the local size must equal, or "" if it is free.
    std::vector<std::string> local;
    /// For each dimension, the open macros that multiply the work of one work-item.
    std::vector<std::vector<std::string_view>> coarsening;
};

KernelHabits find_habits(const Outline& outline, const Signature& kernel, std::span<const OpenMacro> macros);

/// Whether `name` holds one of the lower-case `parts`, in any case.
bool name_holds(std::string_view name, std::initializer_list<std::string_view> parts);

} // namespace paretune::program
