#pragma once

#include <array>
#include <span>

namespace paretune::kfusion {

using Point = std::array<double, 3>;

/// A quaternion (x, y, z, w).
using Quaternion = std::array<double, 4>;

/// The map p -> rotation p + position. Camera axes are x right, y down, z forward.
struct Pose {
    /// Row after row.
    std::array<double, 9> rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    Point position = {};
};

/// `second` is applied first.
Pose operator*(const Pose& first, const Pose& second);
Point operator*(const Pose& pose, const Point& point);
Pose inverse(const Pose& pose);
double distance(const Point& a, const Point& b);

/// The quaternion need not have unit length.
Pose pose_from(const Point& position, const Quaternion& turn);
Quaternion quaternion_of(const Pose& pose);

/// The rigid motion exp(shift, turn), with the turn as a rotation vector in radians.
Pose screw_motion(const Point& shift, const Point& turn);

/// The sums of one ICP iteration over its matches, each with a row J = (normal, point x normal) and a residual e.
struct MatchSums {
    /// The upper triangle of the sum of (J, e) (J, e)^T, row after row.
    std::array<double, 28> products = {};
    double count = 0;

    double squared_error() const { return products.back(); }
};

struct Correction {
    /// To be applied after the camera's pose.
    Pose motion;
    /// The norm of the six numbers behind the motion.
    double size = 0;
};

/// The least-squares motion in the world, for sums taken in the frame of the camera at `frame`. Directions that the
/// matches do not constrain are left alone.
Correction solve(const MatchSums& sums, const Pose& frame);

/// The root mean square distance between two paths of equal length, after the rigid motion that fits them best.
double fitted_rms(std::span<const Point> path, std::span<const Point> truth);

} // namespace paretune::kfusion
