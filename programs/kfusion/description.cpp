#include "programs/kfusion/description.hpp"

#include "programs/host/description.hpp"
#include "programs/kfusion/room.hpp"

namespace paretune::kfusion {

namespace {

using host::Description;

SceneOverrides scene_in(const Description& description) {
    return {description.number("side", 0.1, 100), description.numbers<3>("start"),
            description.numbers<4>("intrinsics")};
}

} // namespace

SceneOverrides read_scene(const std::filesystem::path& file) {
    return scene_in(Description(file, {"side", "start", "intrinsics"}));
}

Sequence open_room(const std::filesystem::path& file) {
    const Description description(file, {"side", "start", "intrinsics", "width", "height", "frames", "walls", "boxes",
                                         "balls", "path", "noise", "dropout"});
    const std::optional<Box> walls = description.numbers<6>("walls");
    if (!walls) {
        description.refuse("walls", "given, as two opposite corners: [x, y, z, x, y, z]");
    }
    const Room room{.width = static_cast<int>(description.number("width", 1, largest_image_side).value_or(640)),
                    .height = static_cast<int>(description.number("height", 1, largest_image_side).value_or(480)),
                    .frames = static_cast<int>(description.number("frames", 1, 1e5).value_or(30)),
                    .walls = *walls,
                    .boxes = description.rows<6>("boxes"),
                    .balls = description.rows<4>("balls"),
                    .path = description.rows<6>("path"),
                    .noise = description.number("noise", 0, 1).value_or(0),
                    .dropout = description.number("dropout", 0, 1).value_or(0)};
    if (room.path.empty() || room.path.size() > 32) {
        description.refuse("path", "1 to 32 control points: [[x, y, z, pitch, yaw, roll], ...]");
    }
    // A Kinect's field of view.
    const double focal = room.width * 525.0 / 640;
    const Scene scene{.intrinsics = {focal, focal, (room.width - 1) / 2.0, (room.height - 1) / 2.0}};
    return film(room, scene_in(description).applied_to(scene));
}

} // namespace paretune::kfusion
