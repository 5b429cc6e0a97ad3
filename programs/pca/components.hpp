#pragma once

#include "programs/reduce/function.hpp"

namespace paretune::pca {

struct Components {
    /// Measured from the shift.
    std::vector<double> mean;
    /// Along each component, the largest first, with n - 1 as the divisor.
    std::vector<double> variances;
    /// A unit vector in each row, whose largest entry is positive.
    std::vector<double> directions;
};

/// From the outputs of pca.cl.
Components find_components(const reduce::Values& sums);

} // namespace paretune::pca
