#pragma once

#include "datasets/element_type.hpp"

#include <cstdint>
#include <filesystem>
#include <vector>

namespace paretune::datasets {

struct Image {
    std::size_t width = 0;
    std::size_t height = 0;
    /// Grey; grey and alpha; red, green and blue; or those and alpha.
    unsigned channels = 1;
    /// The value of white: 255, 65535, or what a PGM file states.
    unsigned max_value = 255;
    /// Row after row from the top, a pixel's channels together. The values are the file's, without gamma or scaling.
    std::vector<std::uint16_t> samples;
};

/// A PNG, JPEG, PGM or PPM file. Throws InputError if it is damaged, cut short or over the limit of 2^28 pixels.
Image read_image(const std::filesystem::path& file);

/// One channel, by the weights of BT.601. Alpha is dropped.
Image to_grey(Image image);

/// The grey image as a binary PGM file.
std::string encode_pgm(const Image& image);

/// The pixels as a buffer holds them: colour for 3 or 4 lanes and grey otherwise. More than 8 bits are scaled down
/// for uchar. Throws InputError if a value does not fit.
std::string to_elements(Image image, ElementType type);

} // namespace paretune::datasets
