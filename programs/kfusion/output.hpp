#pragma once

#include "programs/kfusion/pipeline.hpp"

namespace paretune::kfusion {

/// One line a frame in TUM's format, "timestamp tx ty tz qx qy qz qw", relative to the first camera.
std::string trajectory_text(const std::vector<double>& stamps, const std::vector<Pose>& path);

/// A PNG file of the three pictures side by side.
std::string encode_png(const Pictures& pictures);

} // namespace paretune::kfusion
