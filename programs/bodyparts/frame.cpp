#include "programs/bodyparts/frame.hpp"

#include "datasets/image.hpp"
#include "programs/host/output.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace paretune::bodyparts {

std::string class_name(int number) {
    if (number == background || number == neck) {
        return number == neck ? "neck" : "background";
    }
    constexpr std::array names = {"upper_head", "lower_head", "shoulder", "upper_arm", "elbow",
                                  "forearm",    "wrist",      "hand",     "chest",     "belly",
                                  "thigh",      "knee",       "shin",     "ankle",     "foot"};
    const int paired = number < neck ? number - 1 : number - 2;
    return (paired % 2 == 0 ? "left_" : "right_") + std::string(names.at(paired / 2));
}

Frame read_depth(const std::filesystem::path& file, double units) {
    datasets::Image image = datasets::read_image(file);
    if (image.channels != 1 || image.max_value <= 255) {
        throw InputError("{}: it is not a depth image; save the depths as a 16-bit grey PNG or PGM file",
                         file.string());
    }
    if (std::max(image.width, image.height) > largest_side) {
        throw InputError("{}: it has {} x {} pixels; scale it down to at most {} a side", file.string(), image.width,
                         image.height, largest_side);
    }
    for (std::uint16_t& depth : image.samples) {
        depth = static_cast<std::uint16_t>(std::min(depth * (1000 / units) + 0.5, 65535.0));
    }
    return {static_cast<int>(image.width), static_cast<int>(image.height), std::move(image.samples)};
}

void read_parts(const std::filesystem::path& file, Frame& frame) {
    const datasets::Image image = datasets::read_image(file);
    if (image.channels != 1) {
        throw InputError("{}: it has colours, a palette or transparency; save the class numbers as a plain grey image",
                         file.string());
    }
    if (static_cast<int>(image.width) != frame.width || static_cast<int>(image.height) != frame.height) {
        throw InputError("{}: it has {} x {} pixels, but its depth image has {} x {}", file.string(), image.width,
                         image.height, frame.width, frame.height);
    }
    const auto stray = std::ranges::find_if(image.samples, [](int part) { return part >= classes && part != unknown; });
    if (stray != image.samples.end()) {
        const auto place = stray - image.samples.begin();
        throw InputError(
            "{}: the pixel at ({}, {}) is {}; use 0 for the background, 1 to 31 for parts and 255 for unknown",
            file.string(), place % frame.width, place / frame.width, *stray);
    }
    frame.parts.assign(image.samples.begin(), image.samples.end());
}

std::string coloured_png(const Frame& frame, const std::vector<std::uint8_t>& labels) {
    std::vector<std::uint8_t> colours;
    for (std::size_t pixel = 0; pixel < labels.size(); ++pixel) {
        const int depth = frame.depths[pixel];
        // Strides that give parts with neighbouring numbers distant colours.
        for (const int stride : {37, 83, 61}) {
            const int grey = depth == 0 ? 0 : 100 * 2000 / (depth + 2000);
            colours.push_back(
                static_cast<std::uint8_t>(labels[pixel] == background ? grey : 60 + labels[pixel] * stride % 196));
        }
    }
    return host::encode_png(colours, frame.width, 3);
}

} // namespace paretune::bodyparts
