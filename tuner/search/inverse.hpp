#pragma once

#include <cstddef>
#include <span>

namespace paretune::search {

/// Replaces a symmetric matrix, of which the lower triangle is read row by row, with its whole inverse.
/// Rows are `stride` apart. False if it is not positive definite.
bool invert_symmetric(std::span<float> matrix, std::size_t size, std::size_t stride);

} // namespace paretune::search
