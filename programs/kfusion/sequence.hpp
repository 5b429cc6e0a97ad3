#pragma once

#include "programs/kfusion/settings.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

namespace paretune::kfusion {

/// Depth along the camera's z axis in millimetres, row after row; 0 is missing.
using Frame = std::vector<std::uint16_t>;

inline constexpr int largest_image_side = 8192;

/// The frames of a depth camera, and what is known about them.
struct Sequence {
    int width = 0;
    int height = 0;
    Scene scene;
    /// One a frame: seconds, or the frame's number.
    std::vector<double> stamps;
    /// One a frame: camera to world, where known. It includes a reflection if the world's handedness is the other.
    std::vector<std::optional<Pose>> truth;
    /// Whether `load` only reads, rather than decodes or generates.
    bool stored_raw = false;
    /// Fills a frame of the right size. Only every `step`-th pixel of every `step`-th row need be set.
    std::function<void(std::size_t number, int step, Frame& frame)> load;
};

/// A TUM or ICL-NUIM folder, a SLAMBench .raw file or a room's JSON file. `truth` replaces the ground truth found
/// beside a recording, unless it is empty. Throws InputError.
Sequence open_sequence(const std::filesystem::path& dataset, const SceneOverrides& overrides = {},
                       const std::filesystem::path& truth = {});

} // namespace paretune::kfusion
