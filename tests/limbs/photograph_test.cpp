#include "programs/limbs/orientation.hpp"
#include "programs/limbs/picture.hpp"
#include "tests/harness/fixtures.hpp"

// jpeglib.h needs the <cstdio> that the headers above bring.
#include <jpeglib.h>
#include <rapidcheck.h>

#include <array>

using namespace paretune;
using namespace paretune::limbs;

namespace {

/// 16 x 8 grey pixels, of which only the quarter that is stored first is light.
std::string camera_file(char orientation, bool is_big_endian) {
    jpeg_compress_struct writer{};
    jpeg_error_mgr errors{};
    writer.err = jpeg_std_error(&errors);
    jpeg_create_compress(&writer);
    std::string file(1 << 12, '\0');
    auto* start = reinterpret_cast<unsigned char*>(file.data());
    unsigned long size = file.size();
    jpeg_mem_dest(&writer, &start, &size);
    writer.image_width = 16;
    writer.image_height = 8;
    writer.input_components = 1;
    writer.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&writer);
    jpeg_start_compress(&writer, TRUE);
    std::string exif(is_big_endian ? "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0"
                                   : "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0",
                     28);
    exif[exif.find('?')] = orientation;
    jpeg_write_marker(&writer, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()), exif.size());
    while (writer.next_scanline < 8) {
        std::array<JSAMPLE, 16> pixels{};
        std::fill_n(pixels.begin(), writer.next_scanline < 4 ? 8 : 0, 255);
        JSAMPROW row = pixels.data();
        jpeg_write_scanlines(&writer, &row, 1);
    }
    jpeg_finish_compress(&writer);
    jpeg_destroy_compress(&writer);
    return file.substr(0, size);
}

} // namespace

TEST_CASE("a photograph is turned upright, however the camera was held") {
    // For each of Exif's orientations: whether the first stored pixel belongs on the right, and at the bottom.
    constexpr std::array<std::pair<int, int>, 8> corners = {
        {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    for (char code = 1; code <= 8; ++code) {
        Picture picture = read_photograph(testing::Folder().write("a.jpg", camera_file(code, code % 3 == 0)));
        CHECK(picture.width == (code < 5 ? 16 : 8));
        const auto [right, bottom] = corners.at(code - 1);
        CHECK(*picture.pixel(right * (picture.width - 1), bottom * (picture.height - 1)) > 200);
    }
}

TEST_CASE("damaged Exif data is read without a fault") {
    const std::string whole = camera_file(6, true);
    REQUIRE(read_orientation(whole).is_transposed);
    CHECK(rc::check([&] {
        std::string file = whole.substr(0, *rc::gen::inRange(1, 90));
        file[*rc::gen::inRange<std::size_t>(0, file.size())] = *rc::gen::arbitrary<char>();
        RC_ASSERT(!read_orientation(file).is_transposed || file.size() >= 50U);
    }));
}

TEST_CASE("a shrunk pixel is the mean of those that it covers") {
    const Picture small = shrunk({3, 1, {0, 10, 20, 10, 20, 40, 7, 8, 9}}, 2);
    CHECK(small.colours == std::vector<std::uint8_t>{5, 15, 30, 7, 8, 9});
}
