#include "programs/pca/components.hpp"

#include "support/error.hpp"

#include <Eigen/Eigenvalues>

#include <algorithm>

namespace paretune::pca {

Components find_components(const reduce::Values& sums) {
    const double rows = sums.at("rows")[0];
    const std::vector<double>& products = sums.at("products");
    Components result{.mean = sums.at("sums")};
    for (double& mean : result.mean) {
        mean /= rows;
    }
    const Eigen::Index width = std::ssize(result.mean);
    // The solver reads the lower triangle alone.
    Eigen::MatrixXd covariance(width, width);
    for (Eigen::Index i = 0; i < width; ++i) {
        for (Eigen::Index j = i; j < width; ++j) {
            covariance(j, i) = (products[i * width + j] - rows * result.mean[i] * result.mean[j]) / (rows - 1);
        }
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(covariance);
    if (solver.info() != Eigen::Success) {
        throw RunError("the covariance matrix's eigenvalues did not converge");
    }
    for (Eigen::Index component = width; component-- > 0;) {
        result.variances.push_back(std::max(solver.eigenvalues()[component], 0.0));
        const std::span direction(&solver.eigenvectors()(0, component), width);
        const double sign = std::ranges::max(direction, {}, [](double entry) { return std::abs(entry); }) < 0 ? -1 : 1;
        for (const double entry : direction) {
            result.directions.push_back(sign * entry);
        }
    }
    return result;
}

std::vector<double> project(std::span<double> rows, const Components& components, std::size_t count) {
    const Eigen::Index width = std::ssize(components.mean);
    const auto kept = static_cast<Eigen::Index>(count);
    // Eigen's columns are our rows.
    Eigen::Map<Eigen::MatrixXd> points(rows.data(), width, std::ssize(rows) / width);
    points.colwise() -= Eigen::Map<const Eigen::VectorXd>(components.mean.data(), width);
    std::vector<double> coordinates(kept * points.cols());
    Eigen::Map<Eigen::MatrixXd>(coordinates.data(), kept, points.cols()).noalias() =
        Eigen::Map<const Eigen::MatrixXd>(components.directions.data(), width, kept).transpose().lazyProduct(points);
    return coordinates;
}

} // namespace paretune::pca
