#include "tuner/search/inverse.hpp"

#include <Eigen/Cholesky>

#include <algorithm>

namespace paretune::search {

bool invert_symmetric(std::span<float> matrix, std::size_t size, std::size_t stride) {
    const auto order = static_cast<Eigen::Index>(size);
    Eigen::Map<Eigen::MatrixXf, 0, Eigen::OuterStride<>> whole(matrix.data(), order, order,
                                                               Eigen::OuterStride<>(static_cast<Eigen::Index>(stride)));
    const Eigen::LLT<Eigen::MatrixXf> factor(whole.transpose());
    if (factor.info() != Eigen::Success) {
        return false;
    }
    // A strip of the inverse's lower triangle needs only the factor's trailing corner, which saves two thirds.
    constexpr Eigen::Index strip_width = 24;
    for (Eigen::Index first = 0; first < order; first += strip_width) {
        const Eigen::Index height = order - first;
        const Eigen::Index width = std::min(strip_width, height);
        const auto corner = factor.matrixLLT().bottomRightCorner(height, height);
        Eigen::MatrixXf strip = Eigen::MatrixXf::Identity(height, width);
        corner.triangularView<Eigen::Lower>().solveInPlace(strip);
        corner.transpose().triangularView<Eigen::Upper>().solveInPlace(strip);
        whole.block(first, first, height, width) = strip;
        whole.block(first, first, width, height) = strip.transpose();
    }
    return true;
}

} // namespace paretune::search
