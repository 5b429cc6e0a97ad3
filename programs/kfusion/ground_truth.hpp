#pragma once

#include "programs/kfusion/geometry.hpp"

#include <filesystem>
#include <optional>
#include <vector>

namespace paretune::kfusion {

/// ICL-NUIM's ground truth files in a folder, such as livingRoom2.gt.freiburg.
std::vector<std::filesystem::path> icl_nuim_truths(const std::filesystem::path& folder);

/// The file in `folder` that holds the recording's true path, or an empty path. Throws InputError if several might.
std::filesystem::path find_ground_truth(const std::filesystem::path& recording, const std::filesystem::path& folder);

/// For each stamp, the nearest pose within 0.02. Throws InputError if the file is malformed or matches no stamp.
std::vector<std::optional<Pose>> read_ground_truth(const std::filesystem::path& file,
                                                   const std::vector<double>& stamps);

/// Distances in metres between the estimated and the true positions.
struct PathError {
    /// With the paths joined at the first frame that has a true pose.
    double max = 0;
    double mean = 0;
    /// After the rigid motion that fits the paths best, as in the TUM benchmark.
    double fitted_rms = 0;
};

/// Nothing if no frame of the path has a true pose.
std::optional<PathError> path_error(const std::vector<Pose>& path, const std::vector<std::optional<Pose>>& truth);

} // namespace paretune::kfusion
