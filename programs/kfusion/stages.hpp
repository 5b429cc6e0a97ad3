#pragma once

#include "programs/kfusion/sequence.hpp"

#include <memory>

namespace paretune::kfusion {

/// Three images of width x height pixels 0xRRGGBB, one after the other: depth, tracking outcome, shaded model.
struct Pictures {
    int width = 0;
    int height = 0;
    /// Pixels from one row to the next.
    int pitch = 0;
    std::vector<std::uint32_t> pixels;
};

/// KFusion's stages and the state that they share on the device. Each returns once the device has finished. Poses map
/// the camera into the cube, in metres. A failing driver gives a RunError.
class Stages {
public:
    /// Builds and launches every kernel once, so that no later call waits for a compiler.
    Stages(const Sequence& sequence, const Knobs& knobs, const Launch& launch);
    ~Stages();

    void upload(const Frame& frame);

    /// Reduces and filters the uploaded frame, and makes the pyramid of depths and normals.
    void preprocess();

    /// Matches one level of the pyramid with the last raycast, given the pose relative to that raycast's camera.
    MatchSums match(int level, const Pose& relative);

    void integrate(const Pose& pose);
    void raycast(const Pose& pose);
    void render();
    const Pictures& pictures() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace paretune::kfusion
