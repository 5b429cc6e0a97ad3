#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace paretune::limbs {

/// A rectangle about a centre, in pixels.
struct Limb {
    double x = 0;
    double y = 0;
    /// Of its axis, in radians from the x axis towards the y axis, which points down.
    double angle = 0;
    double length = 0;
    double width = 0;
    /// A candidate's contrast with both its sides, in levels of 255, averaged over the channels.
    double score = 0;

    /// A point's distances from the centre.
    double along(double point_x, double point_y) const;
    double across(double point_x, double point_y) const;

    /// The same limb in the picture that was shrunk by this factor.
    Limb enlarged(int factor) const;
};

struct Picture {
    int width = 0;
    int height = 0;
    /// Red, green and blue for each pixel.
    std::vector<std::uint8_t> colours;
    /// Only in a generated picture.
    std::vector<Limb> planted;

    std::uint8_t* pixel(int x, int y) { return &colours[3 * (static_cast<std::size_t>(y) * width + x)]; }
};

/// A PNG, JPEG, PGM or PPM file, upright and in 8-bit colour. Throws InputError.
Picture read_photograph(const std::filesystem::path& file);

/// Each pixel is the mean of a square of `factor` pixels a side, or of what lies of it in the picture.
Picture shrunk(const Picture& picture, int factor);

/// Outlines the candidates, which come strongest first, in colours from red for the strongest to yellow.
void draw(Picture& picture, std::span<const Limb> candidates);

} // namespace paretune::limbs
