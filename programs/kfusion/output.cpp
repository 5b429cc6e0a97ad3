#include "programs/kfusion/output.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <png.h>

namespace paretune::kfusion {

std::string trajectory_text(const std::vector<double>& stamps, const std::vector<Pose>& path) {
    std::string text = "# timestamp tx ty tz qx qy qz qw\n";
    for (std::size_t frame = 0; frame < path.size(); ++frame) {
        const Pose pose = inverse(path[0]) * path[frame];
        text += fmt::format("{:.6f} {:.6f} {:.6f}\n", stamps[frame], fmt::join(pose.position, " "),
                            fmt::join(quaternion_of(pose), " "));
    }
    return text;
}

std::string encode_png(const Pictures& pictures) {
    std::vector<png_byte> colours;
    for (int y = 0; y < pictures.height; ++y) {
        for (int picture = 0; picture < 3; ++picture) {
            const std::size_t row = static_cast<std::size_t>(picture * pictures.height + y) * pictures.pitch;
            for (int x = 0; x < pictures.width; ++x) {
                for (const int shift : {16, 8, 0}) {
                    colours.push_back(static_cast<png_byte>(pictures.pixels[row + x] >> shift));
                }
            }
        }
    }
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(3 * pictures.width),
                    .height = static_cast<png_uint_32>(pictures.height),
                    .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string file(size, '\0');
    if (png_image_write_to_memory(&image, file.data(), &size, 0, colours.data(), 0, nullptr) == 0) {
        throw RunError("cannot encode the picture: {}", static_cast<const char*>(image.message));
    }
    file.resize(size);
    return file;
}

std::string metrics_line(const Metrics& metrics) {
    std::vector<std::string> fields;
    for (const auto& [name, value] : metrics) {
        fields.push_back(fmt::format("\"{}\": {:.6g}", name, value));
    }
    return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

} // namespace paretune::kfusion
