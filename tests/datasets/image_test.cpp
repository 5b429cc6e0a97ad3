#include "datasets/dataset.hpp"
#include "support/random.hpp"
#include "tests/datasets/bytes.hpp"
#include "tests/harness/fixtures.hpp"

// jpeglib.h needs the <cstdio> that the headers above bring.
#include <jpeglib.h>
#include <png.h>
#include <sodium.h>

#include <array>

using namespace paretune;
using namespace paretune::datasets;
using namespace paretune::testing;
using namespace std::string_literals;
using Samples = std::vector<std::uint16_t>;

namespace {

/// A palette image gets red and blue.
std::string png(unsigned width, unsigned height, int depth, int colour, std::string rows, bool interlaced = false) {
    std::string file;
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(writer);
    const auto append = [](png_structp from, png_bytep data, std::size_t length) {
        static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<char*>(data), length);
    };
    png_set_write_fn(writer, &file, append, [](png_structp) {});
    png_set_IHDR(writer, info, width, height, depth, colour, interlaced ? PNG_INTERLACE_ADAM7 : 0, 0, 0);
    png_set_gAMA(writer, info, 0.7);
    const std::array<png_color, 2> palette = {{{255, 0, 0}, {0, 0, 255}}};
    if (colour == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(writer, info, palette.data(), palette.size());
    }
    png_write_info(writer, info);
    if (!rows.empty()) {
        std::vector<png_bytep> starts;
        for (std::size_t at = 0; at < rows.size(); at += rows.size() / height) {
            starts.push_back(reinterpret_cast<png_bytep>(&rows[at]));
        }
        png_write_image(writer, starts.data());
        png_write_end(writer, nullptr);
    }
    png_destroy_write_struct(&writer, &info);
    return file;
}

/// 64 x 64 pixels of one colour.
std::string jpeg(std::array<JSAMPLE, 3> colour, bool progressive) {
    jpeg_compress_struct writer{};
    jpeg_error_mgr errors{};
    writer.err = jpeg_std_error(&errors);
    jpeg_create_compress(&writer);
    std::string file(1 << 16, '\0');
    auto* start = reinterpret_cast<unsigned char*>(file.data());
    unsigned long size = file.size();
    jpeg_mem_dest(&writer, &start, &size);
    writer.image_width = writer.image_height = 64;
    writer.input_components = 3;
    writer.in_color_space = JCS_RGB;
    jpeg_set_defaults(&writer);
    jpeg_set_quality(&writer, 100, TRUE);
    if (progressive) {
        jpeg_simple_progression(&writer);
    }
    jpeg_start_compress(&writer, TRUE);
    std::vector<std::array<JSAMPLE, 3>> pixels(64, colour);
    for (JSAMPROW row = pixels[0].data(); writer.next_scanline < 64;) {
        jpeg_write_scanlines(&writer, &row, 1);
    }
    jpeg_finish_compress(&writer);
    jpeg_destroy_compress(&writer);
    return file.substr(0, size);
}

Image decoded(std::string_view bytes) {
    return read_image(Folder().write("picture.png", bytes));
}

std::string problem(std::string_view bytes) {
    return refusal([&] { decoded(bytes); });
}

} // namespace

TEST_CASE("PNG samples come as stored, without gamma, in every colour type") {
    CHECK(decoded(png(2, 1, 8, PNG_COLOR_TYPE_GRAY, "\x07\xf0")).samples == Samples{7, 240});
    CHECK(decoded(png(2, 1, 1, PNG_COLOR_TYPE_GRAY, "\x80")).samples == Samples{255, 0});
    CHECK(decoded(png(2, 1, 8, PNG_COLOR_TYPE_PALETTE, "\1\0"s)).samples == Samples{0, 0, 255, 255, 0, 0});
    CHECK(decoded(png(1, 1, 8, PNG_COLOR_TYPE_GRAY_ALPHA, "\5\6")).samples == Samples{5, 6});
    CHECK(decoded(png(1, 1, 8, PNG_COLOR_TYPE_RGBA, "\1\2\3\4")).samples == Samples{1, 2, 3, 4});
    CHECK(decoded(png(3, 3, 8, PNG_COLOR_TYPE_GRAY, "\1\2\3\4\5\6\7\10\11", true)).samples ==
          Samples{1, 2, 3, 4, 5, 6, 7, 8, 9});
    const Image depth = decoded(png(1, 2, 16, PNG_COLOR_TYPE_GRAY, "\x12\x34\xff\x01"));
    CHECK(depth.samples == Samples{0x1234, 0xff01});
    CHECK(depth.max_value == 65535);
    CHECK(depth.height == 2);
}

TEST_CASE("PGM files may be text or binary, 16-bit, and hold comments") {
    CHECK(decoded("P2 # made by hand\r\n3 1\r\n# more\r\n255\r\n0 10\r\n255").samples == Samples{0, 10, 255});
    CHECK(decoded("P5\n2 1\n255\n\n#").samples == Samples{10, '#'});
    CHECK(decoded("P5\r\n2 1\r\n255\r\nab").samples == Samples{'a', 'b'});
    CHECK(decoded("P5 1 1 1023\n\x03\x01").samples == Samples{0x301});
    CHECK(decoded("P6 1 1 255\nabc").channels == 3);
    const Image deep{2, 1, 1, 65535, {1, 65000}};
    CHECK(decoded(encode_pgm(deep)).samples == deep.samples);
    CHECK_CONTAINS(problem("P2 1 1 9 10"), "above its stated maximum");
    CHECK_CONTAINS(problem("P5 1 1 0\na"), "not in 1 to 65535");
}

TEST_CASE("colour becomes grey unless the type has three or four lanes") {
    const Image colour{1, 1, 3, 255, {200, 100, 50}};
    CHECK(numbers_in<int>(to_elements(colour, type("int"))) == std::vector{124});
    CHECK(numbers_in<float>(to_elements(colour, type("float3"))) == std::vector<float>{200, 100, 50, 0});
    CHECK(numbers_in<std::uint16_t>(to_elements(colour, type("ushort4"))) == Samples{200, 100, 50, 255});
    CHECK(to_elements({1, 1, 2, 255, {9, 7}}, type("uchar4")) == "\11\11\11\7");
    CHECK(to_grey(decoded(jpeg({200, 100, 50}, false))).samples == Samples(4096, 124));
    CHECK(to_grey(decoded(jpeg({200, 100, 50}, true))).samples == Samples(4096, 124));
}

TEST_CASE("a deep image is scaled into uchar, kept in ushort, and refused where it does not fit") {
    const Image deep{3, 1, 1, 65535, {0, 25700, 65535}};
    CHECK(to_elements(deep, type("uchar")) == "\0\x64\xff"s);
    CHECK(numbers_in<std::uint16_t>(to_elements(deep, type("ushort"))) == deep.samples);
    CHECK_CONTAINS(refusal([&] { to_elements(deep, type("short")); }), "65535, which a short cannot hold");
}

TEST_CASE("an image that is cut short anywhere is refused by name, and one that is damaged never crashes") {
    Random random(1);
    const Folder folder;
    for (const std::string& whole : {png(2, 2, 16, PNG_COLOR_TYPE_GRAY, "abcdefgh"), jpeg({1, 2, 3}, false),
                                     jpeg({1, 2, 3}, true), "P5 2 2 255\nabcd"s}) {
        for (std::size_t length = 0; length < whole.size(); ++length) {
            CHECK_CONTAINS(refusal([&] { read_image(folder.write("cut.png", whole.substr(0, length))); }), "cut.png: ");
            std::string damaged = whole;
            damaged[length] = static_cast<char>(damaged[length] ^ (1 + random.below(3)));
            CHECK_NOTHROW(refusal([&] { read_image(folder.write("damaged.png", damaged)); }));
        }
    }
}

TEST_CASE("dimensions are capped before anything is allocated") {
    CHECK_CONTAINS(problem("P5 4000000000 4000000000 255\n"), "outside the limit");
    CHECK_CONTAINS(problem("P5 0 5 255\n"), "outside the limit");
    CHECK_CONTAINS(problem(png(900000, 900000, 16, PNG_COLOR_TYPE_RGBA, "") + "\0\0\0\0IDAT"s), "outside the limit");
}

TEST_CASE("the office photographs decode to the published inputs" * needs_shared_data()) {
    for (const auto& [name, start] : {std::pair("day", "6d86584f00638f38"), std::pair("night", "ef1d77da9da5ddb4")}) {
        const std::string pixels =
            Dataset::open_file(shared_data() / "office" / (name + ".jpg"s)).elements(type("int"));
        std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
        crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(pixels.data()), pixels.size());
        std::array<char, 17> digits{};
        CHECK(std::string(sodium_bin2hex(digits.data(), digits.size(), hash.data(), 8)) == start);
    }
}
