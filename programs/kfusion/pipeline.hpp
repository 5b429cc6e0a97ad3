#pragma once

#include "programs/kfusion/stages.hpp"
#include "support/scalar.hpp"

namespace paretune::kfusion {

struct Reconstruction {
    /// The camera's pose in the cube after each frame.
    std::vector<Pose> path;
    /// Of the last frame.
    Pictures pictures;
    /// fps, frames, frames_lost, each stage's time, and the ate metrics if there is ground truth.
    Metrics metrics;
};

/// Runs KFusion over the sequence.
Reconstruction reconstruct(const Sequence& sequence, const Knobs& knobs, const Launch& launch);

} // namespace paretune::kfusion
