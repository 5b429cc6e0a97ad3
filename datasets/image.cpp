#include "datasets/convert.hpp"
#include "datasets/image_formats.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace paretune::datasets {
namespace {

constexpr std::size_t most_pixels = std::size_t{1} << 28;
constexpr std::uintmax_t largest_image_file = std::uintmax_t{1} << 31;

/// Four numbers for each pixel. The fourth is alpha, or the padding of a three-lane type.
Image to_colour(const Image& image, bool with_alpha) {
    Image colour{image.width, image.height, 4, image.max_value};
    colour.samples.resize(image.width * image.height * 4);
    for (std::size_t pixel = 0; pixel < image.width * image.height; ++pixel) {
        const std::uint16_t* const from = &image.samples[pixel * image.channels];
        for (unsigned lane = 0; lane < 3; ++lane) {
            colour.samples[pixel * 4 + lane] = from[image.channels < 3 ? 0 : lane];
        }
        if (with_alpha) {
            colour.samples[pixel * 4 + 3] = image.channels % 2 == 0 ? from[image.channels - 1] : image.max_value;
        }
    }
    return colour;
}

} // namespace

void check_dimensions(const Image& header) {
    if (header.width == 0 || header.height == 0 || header.width > most_pixels / header.height) {
        throw InputError("an image of {} x {} is outside the limit of 1 to {} pixels; resize it", header.width,
                         header.height, most_pixels);
    }
}

void append_samples(Image& image, std::string_view bytes) {
    const auto* const data = reinterpret_cast<const unsigned char*>(bytes.data());
    if (image.max_value <= 255) {
        image.samples.insert(image.samples.end(), data, data + bytes.size());
        return;
    }
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        image.samples.push_back(data[at] << 8 | data[at + 1]);
    }
}

Image decode_image(std::string_view bytes, Decode extent) {
    if (bytes.starts_with("\x89PNG")) {
        return decode_png(bytes, extent);
    }
    if (bytes.starts_with("\xff\xd8")) {
        return decode_jpeg(bytes, extent);
    }
    if (bytes.starts_with("P2") || bytes.starts_with("P3") || bytes.starts_with("P5") || bytes.starts_with("P6")) {
        return decode_pnm(bytes, extent);
    }
    throw InputError("it is not a PNG, JPEG, PGM or PPM image; save it as one of those");
}

Image read_image(const std::filesystem::path& file) {
    const std::string bytes = read_file(file, largest_image_file);
    try {
        return decode_image(bytes, Decode::pixels);
    } catch (const InputError& error) {
        throw InputError("{}: {}", file.string(), error.what());
    }
}

Image to_grey(Image image) {
    const std::size_t pixels = image.width * image.height;
    for (std::size_t pixel = 0; image.channels > 1 && pixel < pixels; ++pixel) {
        const std::uint16_t* const from = &image.samples[pixel * image.channels];
        image.samples[pixel] =
            image.channels < 3 ? from[0] : (299 * from[0] + 587 * from[1] + 114 * from[2] + 500) / 1000;
    }
    image.samples.resize(pixels);
    image.channels = 1;
    return image;
}

std::string to_elements(Image image, ElementType type) {
    image = type.stored_lanes() == 4 ? to_colour(image, type.lanes == 4) : to_grey(std::move(image));
    if (type.number == NumberType::u8 && image.max_value > 255) {
        for (std::uint16_t& sample : image.samples) {
            sample = (sample * 255U + image.max_value / 2) / image.max_value;
        }
    }
    return convert({reinterpret_cast<const char*>(image.samples.data()), image.samples.size() * 2}, NumberType::u16,
                   type.number);
}

} // namespace paretune::datasets
