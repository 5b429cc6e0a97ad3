#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace paretune::bodyparts {

/// The background is class 0. Each part but the neck has a left and a right class, in that order.
enum Part : std::uint8_t {
    background = 0,
    upper_head = 1,
    lower_head = 3,
    neck = 5,
    shoulder = 6,
    upper_arm = 8,
    elbow = 10,
    forearm = 12,
    wrist = 14,
    hand = 16,
    chest = 18,
    belly = 20,
    thigh = 22,
    knee = 24,
    shin = 26,
    ankle = 28,
    foot = 30,
    /// A pixel that is neither learnt from nor judged.
    unknown = 255,
};

constexpr int classes = 32;
constexpr int largest_side = 4096;

/// Such as "left_hand".
std::string class_name(int number);

/// A Kinect's focal length in pixels, for an image of this width.
constexpr double focal_length(int width) {
    return width * 285.0 / 320;
}

/// A depth image, row after row.
struct Frame {
    int width = 0;
    int height = 0;
    /// In millimetres; 0 where nothing was measured.
    std::vector<std::uint16_t> depths;
    /// The true classes, if they are known.
    std::vector<std::uint8_t> parts;
};

/// From a 16-bit grey PNG or PGM file of `units` to the metre. Throws InputError.
Frame read_depth(const std::filesystem::path& file, double units);

/// Adds the classes from a grey image. Throws InputError.
void read_parts(const std::filesystem::path& file, Frame& frame);

/// A PNG file with a colour for each part, and the background's depth in grey.
std::string coloured_png(const Frame& frame, const std::vector<std::uint8_t>& labels);

} // namespace paretune::bodyparts
