#include "programs/limbs/orientation.hpp"

namespace paretune::limbs {

namespace {

/// 0 beyond the end.
std::size_t number_in(std::string_view bytes, std::size_t at, std::size_t size, bool is_big_endian) {
    std::size_t number = 0;
    for (std::size_t byte = 0; byte < size && at + size <= bytes.size(); ++byte) {
        number = number << 8 | static_cast<unsigned char>(bytes[at + (is_big_endian ? byte : size - 1 - byte)]);
    }
    return number;
}

/// Exif data is a TIFF file, whose first directory has entries of 12 bytes.
Orientation orientation_in(std::string_view tiff) {
    constexpr std::size_t orientation_tag = 0x112;
    const auto number = [&](std::size_t at, std::size_t size) {
        return number_in(tiff, at, size, tiff.starts_with('M'));
    };
    const std::size_t first = number(4, 4) + 2;
    for (std::size_t entry = first; entry < first + 12 * number(first - 2, 2); entry += 12) {
        if (const std::size_t code = number(entry + 8, 2); number(entry, 2) == orientation_tag && code <= 8) {
            return {code >= 5, code == 2 || code == 3 || code >= 7, code == 3 || code == 4 || code == 6 || code == 7};
        }
    }
    return {};
}

} // namespace

Orientation read_orientation(std::string_view file) {
    constexpr std::string_view exif("Exif\0\0", 6);
    // A segment is 0xff, its kind and its length. Those of applications come first.
    for (std::size_t at = 2; file.starts_with("\xff\xd8") && number_in(file, at, 4, true) >= 0xffe00000;) {
        const std::size_t length = number_in(file, at + 2, 2, true);
        if (const std::string_view content = file.substr(at + 4, length - 2); content.starts_with(exif)) {
            return orientation_in(content.substr(exif.size()));
        }
        at += 2 + length;
    }
    return {};
}

} // namespace paretune::limbs
