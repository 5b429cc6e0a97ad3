#pragma once

#include "programs/kfusion/sequence.hpp"

namespace paretune::kfusion {

/// Two opposite corners, the lower first.
using Box = std::array<double, 6>;

/// The centre, then the radius.
using Ball = std::array<double, 4>;

/// A position in metres, then a rotation vector in degrees.
using ControlPoint = std::array<double, 6>;

/// A generated scene, in metres with y down.
struct Room {
    int width = 640;
    int height = 480;
    int frames = 0;
    /// Seen from inside.
    Box walls = {};
    std::vector<Box> boxes;
    std::vector<Ball> balls;
    /// Of the Bézier curve that the camera follows, starting and ending at rest.
    std::vector<ControlPoint> path;
    /// The standard deviation of a depth of 1 m. It grows with the square of the depth, as a Kinect's does.
    double noise = 0;
    /// The share of pixels that give no depth.
    double dropout = 0;
};

/// What a camera would record in the room, the same on every run.
Sequence film(const Room& room, const Scene& scene);

} // namespace paretune::kfusion
