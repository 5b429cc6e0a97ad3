#pragma once

#include "programs/kfusion/sequence.hpp"

namespace paretune::kfusion {

/// A JSON object with any of "side", "start" and "intrinsics". Throws InputError.
SceneOverrides read_scene(const std::filesystem::path& file);

/// The recording of the room that a JSON file describes. Throws InputError.
Sequence open_room(const std::filesystem::path& file);

} // namespace paretune::kfusion
