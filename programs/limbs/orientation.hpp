#pragma once

#include <string_view>

namespace paretune::limbs {

/// How a camera stored a photograph: where the pixels of the upright one lie in the file.
struct Orientation {
    /// The upright picture's rows are the file's columns.
    bool is_transposed = false;
    /// The file's columns and rows run backwards.
    bool mirrors_x = false;
    bool mirrors_y = false;
};

/// From the Exif data in the first bytes of a JPEG file. Anything else is upright, as it is to a viewer.
Orientation read_orientation(std::string_view file);

} // namespace paretune::limbs
