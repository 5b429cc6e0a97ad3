#pragma once

#include "programs/reduce/function.hpp"

#include <span>

namespace paretune::pca {

struct Components {
    /// `find_components` measures it from the shift.
    std::vector<double> mean;
    /// Along each component, the largest first, with n - 1 as the divisor.
    std::vector<double> variances;
    /// A unit vector in each row, whose largest entry is positive.
    std::vector<double> directions;
};

/// From the outputs of pca.cl.
Components find_components(const reduce::Values& sums);

/// The coordinates of each of the `rows`, measured from the mean, along the first `count` components.
std::vector<double> project(std::span<double> rows, const Components& components, std::size_t count);

} // namespace paretune::pca
