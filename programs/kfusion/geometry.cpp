#include "programs/kfusion/geometry.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include <cmath>

namespace paretune::kfusion {

namespace {

using Eigen::Vector3d;
using Matrix3 = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

Vector3d vector(const Point& point) {
    return {point[0], point[1], point[2]};
}

Matrix3 rotation(const Pose& pose) {
    return Matrix3(pose.rotation.data());
}

Pose make_pose(const Matrix3& turn, const Vector3d& position) {
    Pose pose{.position = {position.x(), position.y(), position.z()}};
    Matrix3::Map(pose.rotation.data()) = turn;
    return pose;
}

Matrix3 cross_matrix(const Vector3d& v) {
    return Matrix3{{0, -v.z(), v.y()}, {v.z(), 0, -v.x()}, {-v.y(), v.x(), 0}};
}

} // namespace

Pose operator*(const Pose& first, const Pose& second) {
    return make_pose(rotation(first) * rotation(second), vector(first * second.position));
}

Point operator*(const Pose& pose, const Point& point) {
    const Vector3d moved = rotation(pose) * vector(point) + vector(pose.position);
    return {moved.x(), moved.y(), moved.z()};
}

Pose inverse(const Pose& pose) {
    const Matrix3 back = rotation(pose).transpose();
    return make_pose(back, -(back * vector(pose.position)));
}

double distance(const Point& a, const Point& b) {
    return (vector(a) - vector(b)).norm();
}

Pose pose_from(const Point& position, const Quaternion& turn) {
    return make_pose(Eigen::Quaterniond(turn.data()).normalized().toRotationMatrix(), vector(position));
}

Quaternion quaternion_of(const Pose& pose) {
    const Eigen::Quaterniond turn(rotation(pose));
    return {turn.x(), turn.y(), turn.z(), turn.w()};
}

Pose screw_motion(const Point& shift, const Point& turn) {
    const double angle = vector(turn).norm();
    const bool tiny = angle < 1e-4;
    const double first = tiny ? 1 : std::sin(angle) / angle;
    const double second = tiny ? 1.0 / 2 : (1 - std::cos(angle)) / (angle * angle);
    const double third = tiny ? 1.0 / 6 : (1 - first) / (angle * angle);
    const Matrix3 cross = cross_matrix(vector(turn));
    const Matrix3 square = cross * cross;
    const Matrix3 carry = Matrix3::Identity() + second * cross + third * square;
    return make_pose(Matrix3::Identity() + first * cross + second * square, carry * vector(shift));
}

Correction solve(const MatchSums& sums, const Pose& frame) {
    Eigen::Matrix<double, 7, 7> products;
    for (int row = 0, next = 0; row < 7; ++row) {
        for (int column = row; column < 7; ++column) {
            products(row, column) = products(column, row) = sums.products[next++];
        }
    }
    // In the world, a row (n, p x n) becomes (R n, (R p + t) x R n).
    Eigen::Matrix<double, 7, 7> to_world = Eigen::Matrix<double, 7, 7>::Identity();
    to_world.block<3, 3>(0, 0) = to_world.block<3, 3>(3, 3) = rotation(frame);
    to_world.block<3, 3>(3, 0) = cross_matrix(vector(frame.position)) * rotation(frame);
    products = to_world.lazyProduct(products).eval().lazyProduct(to_world.transpose()).eval();

    // The matrix is symmetric and never negative, so its eigenvalues are its singular values.
    const Solver solver(Eigen::MatrixXd(products.topLeftCorner<6, 6>()));
    Eigen::Matrix<double, 6, 1> x = Eigen::Matrix<double, 6, 1>::Zero();
    for (int k = 0; k < 6; ++k) {
        const double value = solver.eigenvalues()[k];
        if (value > 1e-6 * solver.eigenvalues()[5]) {
            const Eigen::Matrix<double, 6, 1> axis = solver.eigenvectors().col(k);
            x += axis * (axis.dot(products.col(6).head<6>()) / value);
        }
    }
    return {screw_motion({x[0], x[1], x[2]}, {x[3], x[4], x[5]}), x.norm()};
}

double fitted_rms(std::span<const Point> path, std::span<const Point> truth) {
    const auto count = static_cast<double>(path.size());
    Vector3d path_centre = Vector3d::Zero();
    Vector3d truth_centre = Vector3d::Zero();
    for (std::size_t k = 0; k < path.size(); ++k) {
        path_centre += vector(path[k]) / count;
        truth_centre += vector(truth[k]) / count;
    }
    // Horn's method: the best rotation's quaternion is the leading eigenvector of a 4 x 4 matrix, and its eigenvalue
    // is the sum of the fitted paths' inner products.
    Matrix3 covariance = Matrix3::Zero();
    double squares = 0;
    for (std::size_t k = 0; k < path.size(); ++k) {
        const Vector3d a = vector(path[k]) - path_centre;
        const Vector3d b = vector(truth[k]) - truth_centre;
        covariance += a * b.transpose();
        squares += a.squaredNorm() + b.squaredNorm();
    }
    const Matrix3 skew = covariance - covariance.transpose();
    Eigen::Matrix4d horn;
    horn.bottomRightCorner<3, 3>() = covariance + covariance.transpose() - covariance.trace() * Matrix3::Identity();
    horn.col(0) = Eigen::Vector4d(covariance.trace(), skew(1, 2), skew(2, 0), skew(0, 1));
    horn.row(0) = horn.col(0).eval().transpose();
    const double agreement = Solver(Eigen::MatrixXd(horn)).eigenvalues()[3];
    return std::sqrt(std::max(0.0, squares - 2 * agreement) / count);
}

} // namespace paretune::kfusion
