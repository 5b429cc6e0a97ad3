#pragma once

#include "programs/kfusion/sequence.hpp"

namespace paretune::kfusion {

// Both leave out the ground truth, and give zeros as the intrinsics of an unknown camera. They throw InputError.

/// 16-bit PNG files listed in TUM's depth.txt or ICL-NUIM's associations.txt.
Sequence open_folder(const std::filesystem::path& folder);

/// SLAMBench's file of uncompressed depth and colour frames.
Sequence open_raw(const std::filesystem::path& file);

} // namespace paretune::kfusion
