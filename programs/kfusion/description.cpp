#include "programs/kfusion/description.hpp"

#include "programs/kfusion/room.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/suggest.hpp"

#include <algorithm>

namespace paretune::kfusion {

namespace {

/// A JSON object of numbers and lists of numbers.
class Description {
public:
    Description(const std::filesystem::path& file, const std::vector<std::string>& keys) : file_(file.string()) {
        try {
            object_ = Json::parse(read_file(file, 1 << 16), nullptr, true, true);
        } catch (const Json::exception& error) {
            throw InputError("{}: it is not valid JSON: {}", file_, error.what());
        }
        if (!object_.is_object()) {
            throw InputError("{}: it should hold one JSON object", file_);
        }
        for (const auto& item : object_.items()) {
            if (std::ranges::find(keys, item.key()) == keys.end()) {
                throw InputError("{}: unknown key \"{}\"; {}", file_, item.key(), suggest(item.key(), keys));
            }
        }
    }

    std::optional<double> number(const char* key, double low, double high) const {
        if (!object_.contains(key)) {
            return std::nullopt;
        }
        const Json& value = object_[key];
        if (!value.is_number() || value.get<double>() < low || value.get<double>() > high) {
            refuse(key, fmt::format("a number from {} to {}", low, high));
        }
        return value.get<double>();
    }

    template <std::size_t Count>
    std::optional<std::array<double, Count>> numbers(const char* key) const {
        return object_.contains(key) ? std::optional(row<Count>(key, object_[key], "a list")) : std::nullopt;
    }

    template <std::size_t Count>
    std::vector<std::array<double, Count>> rows(const char* key) const {
        std::vector<std::array<double, Count>> result;
        if (object_.contains(key)) {
            for (const Json& item : object_[key]) {
                result.push_back(row<Count>(key, item, "a list of lists"));
            }
        }
        return result;
    }

    [[noreturn]] void refuse(const char* key, std::string_view wanted) const {
        throw InputError("{}: \"{}\" must be {}", file_, key, wanted);
    }

    SceneOverrides scene() const { return {number("side", 0.1, 100), numbers<3>("start"), numbers<4>("intrinsics")}; }

private:
    template <std::size_t Count>
    std::array<double, Count> row(const char* key, const Json& value, const char* shape) const {
        const auto is_modest = [](const Json& item) { return item.is_number() && std::abs(item.get<double>()) <= 1e5; };
        if (!value.is_array() || value.size() != Count || !std::all_of(value.begin(), value.end(), is_modest)) {
            refuse(key, fmt::format("{} of {} numbers, none beyond 100000", shape, Count));
        }
        return value.get<std::array<double, Count>>();
    }

    std::string file_;
    Json object_;
};

} // namespace

SceneOverrides read_scene(const std::filesystem::path& file) {
    return Description(file, {"side", "start", "intrinsics"}).scene();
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
    return film(room, description.scene().applied_to(scene));
}

} // namespace paretune::kfusion
