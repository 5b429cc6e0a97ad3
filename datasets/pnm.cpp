#include "datasets/image_formats.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <charconv>

namespace paretune::datasets {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

void skip_comment(std::string_view& text) {
    if (text.starts_with('#')) {
        text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    }
}

std::uint32_t take_number(std::string_view& text, std::string_view what) {
    do {
        skip_comment(text);
        text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    } while (text.starts_with('#'));
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) {
        throw InputError("the image {} where {} belongs; save it again",
                         text.empty() ? "is cut short" : "has no usable number", what);
    }
    text.remove_prefix(end - text.data());
    return number;
}

void check_sample(std::uint32_t sample, const Image& image) {
    if (sample > image.max_value) {
        throw InputError("the image holds {}, above its stated maximum of {}; save it again", sample, image.max_value);
    }
}

void read_binary_samples(std::string_view rest, Image& image) {
    const std::size_t bytes = image.width * image.height * image.channels * (image.max_value > 255 ? 2 : 1);
    skip_comment(rest);
    // One blank ends the header. Only the length tells a header written with CRLF from a first sample of 10.
    const std::size_t gap = rest.starts_with("\r\n") && rest.size() == bytes + 2 ? 2 : 1;
    if (rest.size() < bytes + gap) {
        throw InputError("the image is cut short: its pixels need {} bytes; copy or save it again", bytes);
    }
    append_samples(image, rest.substr(gap, bytes));
    check_sample(std::ranges::max(image.samples), image);
}

} // namespace

Image decode_pnm(std::string_view bytes, Decode extent) {
    const char variant = bytes[1];
    std::string_view rest = bytes.substr(2);
    Image image{.channels = variant == '2' || variant == '5' ? 1U : 3U};
    image.width = take_number(rest, "the width");
    image.height = take_number(rest, "the height");
    image.max_value = take_number(rest, "the maximum value");
    check_dimensions(image);
    if (image.max_value == 0 || image.max_value > 65535) {
        throw InputError("the image's maximum value of {} is not in 1 to 65535; save it again", image.max_value);
    }
    if (extent == Decode::header) {
        return image;
    }
    if (variant >= '5') {
        read_binary_samples(rest, image);
    }
    while (image.samples.size() < image.width * image.height * image.channels) {
        const std::uint32_t sample = take_number(rest, "a pixel");
        check_sample(sample, image);
        image.samples.push_back(sample);
    }
    return image;
}

std::string encode_pgm(const Image& image) {
    std::string bytes = fmt::format("P5\n{} {}\n{}\n", image.width, image.height, image.max_value);
    for (const std::uint16_t sample : to_grey(image).samples) {
        if (image.max_value > 255) {
            bytes += static_cast<char>(sample >> 8);
        }
        bytes += static_cast<char>(sample);
    }
    return bytes;
}

} // namespace paretune::datasets
