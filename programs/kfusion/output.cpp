#include "programs/kfusion/output.hpp"

#include "programs/host/output.hpp"

#include <fmt/format.h>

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
    std::vector<std::uint8_t> colours;
    for (int y = 0; y < pictures.height; ++y) {
        for (int picture = 0; picture < 3; ++picture) {
            const std::size_t row = static_cast<std::size_t>(picture * pictures.height + y) * pictures.pitch;
            for (int x = 0; x < pictures.width; ++x) {
                for (const int shift : {16, 8, 0}) {
                    colours.push_back(static_cast<std::uint8_t>(pictures.pixels[row + x] >> shift));
                }
            }
        }
    }
    return host::encode_png(colours, std::size_t{3} * pictures.width, 3);
}

} // namespace paretune::kfusion
