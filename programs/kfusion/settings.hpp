#pragma once

#include "programs/kfusion/geometry.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace paretune::kfusion {

/// What trades accuracy for speed, with SLAMBench's defaults.
struct Knobs {
    /// c: of the image's sides.
    int divisor = 1;
    /// r
    int fuse_every = 2;
    /// l: ICP leaves a level after an update smaller than this.
    double least_update = 1e-5;
    /// m: the truncation distance in metres.
    double mu = 0.1;
    /// y1, y2, y3: the most ICP iterations on each level, finest first.
    std::array<int, 3> iterations = {10, 5, 4};
    /// v: along a side of the cube.
    int voxels = 256;
};

/// How the kernels are built and launched. 0 asks for a value that suits the device.
struct Launch {
    int lanes = 0;
    int image_group = 0;
    int track_group = 0;
    int volume_group = 0;
    std::vector<std::string> build_flags;
};

/// (fx, fy, cx, cy) in pixels.
using Intrinsics = std::array<double, 4>;

struct Scene {
    /// Of the modelled cube, in metres.
    double side = 4;
    /// The first camera position, as a fraction of the cube.
    Point start = {0.5, 0.5, 0.25};
    /// For the full-size image.
    Intrinsics intrinsics = {};
};

/// What the user states about a scene, in place of the dataset's defaults.
struct SceneOverrides {
    std::optional<double> side;
    std::optional<Point> start;
    std::optional<Intrinsics> intrinsics;

    Scene applied_to(const Scene& scene) const {
        return {side.value_or(scene.side), start.value_or(scene.start), intrinsics.value_or(scene.intrinsics)};
    }
};

} // namespace paretune::kfusion
