#include "datasets/dataset.hpp"
#include "datasets/narrow.hpp"
#include "support/hash.hpp"
#include "tests/datasets/bytes.hpp"
#include "tests/harness/fixtures.hpp"

#include <algorithm>
#include <numeric>

using namespace paretune;
using namespace paretune::datasets;
using namespace paretune::testing;
using namespace std::string_literals;

namespace {

Dataset file(std::string_view name, std::string_view bytes) {
    return Dataset::open_file(Folder().write(name, bytes));
}

template <typename Number>
std::vector<Number> read(std::string_view bytes, std::string_view as) {
    return numbers_in<Number>(file("a.npy", bytes).elements(type(as)));
}

std::string problem(std::string_view name, std::string_view bytes, std::string_view as) {
    return refusal([&] { file(name, bytes).elements(type(as)); });
}

} // namespace

TEST_CASE("types have OpenCL's names and sizes") {
    CHECK(type("float3").bytes() == 16);
    CHECK(type("ulong16").bytes() == 128);
    CHECK(type("half").bytes() == 2);
    for (const char* wrong : {"float1", "float5", "float32", "int04", "", "4", "Float"}) {
        CHECK_FALSE(ElementType::parse(wrong));
    }
}

TEST_CASE("narrowing keeps to the edges of each type") {
    CHECK(narrow<std::int8_t>(-128.0) == -128);
    CHECK(narrow<std::uint8_t>(255) == 255);
    CHECK_FALSE(narrow<std::uint8_t>(256.0));
    CHECK_FALSE(narrow<std::uint64_t>(-1));
    CHECK_FALSE(narrow<std::int64_t>(0x1p63));
    CHECK_FALSE(narrow<int>(0.5));
    CHECK_FALSE(narrow<int>(NAN));
    CHECK_FALSE(narrow<float>(1e39));
    CHECK(std::isnan(narrow<float>(double{NAN}).value()));
}

TEST_CASE("NumPy arrays are read in any type, byte order and layout") {
    CHECK(read<int>(npy("'>i2'", "(2,)", "\1\2\xff\xfe"), "int") == std::vector{258, -2});
    CHECK(read<int>(npy("'|b1'", "(2L,)", "\1\0"s), "int") == std::vector{1, 0});
    CHECK(read<float>(npy("'<f2'", "()", "\0\x3e"s), "float") == std::vector{1.5F});
    CHECK(read<float>(npy("'<f8'", "(1,)", bytes_of<double>({0.1})), "float") == std::vector{0.1F});
    CHECK(read<int>(npy("'|u1'", "(2, 3)", "\1\4\2\5\3\6", true), "int") == std::vector{1, 2, 3, 4, 5, 6});
    CHECK(read<int>(npy("'|u1'", "(2, 1, 2, 2)", "\1\5\3\7\2\6\4\10", true), "int") ==
          std::vector{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK(read<float>(npy("'<c8'", "(2, 2)", bytes_of<float>({1, 2, 5, 6, 3, 4, 7, 8}), true), "float2") ==
          std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK(read<int>(npy("'|u1'", "(2, 3)", "\1\2\3\4\5\6"), "int3") == std::vector{1, 2, 3, 0, 4, 5, 6, 0});
}

TEST_CASE("a dataset gives the sizes that apply to it") {
    CHECK(to_text(file("a.npy", npy("'|u1'", "(2, 3)", "abcdef")).sizes(type("int"))) == "count=6 height=2 width=3");
    CHECK(to_text(file("a.npy", npy("'|u1'", "(1, 2, 3)", "abcdef")).sizes(type("uchar3"))) ==
          "count=2 height=1 width=2");
    CHECK(to_text(file("a.npy", npy("'|u1'", "(6,)", "abcdef")).sizes(type("uchar2"))) == "count=3");
    CHECK(to_text(file("a.raw", "P5 abcde").sizes(type("float"))) == "count=2");
    CHECK(to_text(file("a.PGM", "P5 2 1 255 ab").sizes(type("float4"))) == "count=2 height=1 width=2");
}

TEST_CASE("data that would change or be misread is refused by name") {
    CHECK_CONTAINS(problem("a.npy", npy("'<f4'", "(2,)", bytes_of<float>({1, 2.5})), "int"), "a.npy: number 1 is 2.5");
    CHECK_CONTAINS(problem("a.npy", npy("'<i4'", "(1,)", bytes_of<int>({16777217})), "float"), "a float cannot hold");
    CHECK_CONTAINS(problem("a.npy", npy("'<i4'", "(2,)", "abcd"), "int"), "needs 8 bytes, but the file holds 4");
    CHECK_CONTAINS(problem("a.npy", npy("'<i4'", "(0,)", ""), "int"), "one or more whole elements");
    CHECK_CONTAINS(problem("a.npy", npy("'<i4'", "(4294967296, 4294967296)", ""), "int"), "impossible shape");
    CHECK_CONTAINS(problem("a.npy", npy("'|O'", "(1,)", "x"), "int"), "plain numbers");
    CHECK_CONTAINS(problem("a.npy", npy("[('x', '<i4')]", "(1,)", "abcd"), "int"), "plain numbers");
    CHECK_CONTAINS(problem("a.bin", "abcde", "int"), "5 bytes");
    CHECK_CONTAINS(problem("a.csv", "1,2\n", "int"), "convert it to .npy");
    CHECK_CONTAINS(problem("a.jpg", "<html>", "uchar"), "not a PNG, JPEG");
    const std::string whole = npy("'<i4'", "(1,)", "abcd");
    for (std::size_t length = 0; length < whole.size(); ++length) {
        CHECK_CONTAINS(problem("a.npy", whole.substr(0, length), "int"), "a.npy: ");
    }
    CHECK_CONTAINS(refusal([] { Dataset::open("nihgt"); }), "did you mean \"night\"?");
}

TEST_CASE("the hash follows the content and not the name") {
    CHECK(file("a.raw", "abcd").hash() == file("b.bin", "abcd").hash());
    CHECK(file("a.raw", "abcd").hash() != file("a.raw", "abce").hash());
    CHECK(Dataset::open("day").hash() != Dataset::open("night").hash());
}

TEST_CASE("day and night have the statistics of photographs") {
    struct Expected {
        const char* name;
        double mean, bright, changes;
    };
    for (const Expected& expected : {Expected{"day", 105.6, 0.558, 0.0148}, Expected{"night", 9.58, 14e-5, 6e-5}}) {
        const auto pixels = numbers_in<std::uint8_t>(Dataset::open(expected.name).elements(type("uchar")));
        REQUIRE(pixels.size() == 1536 * 1536);
        Expected found{};
        bool was_bright = false;
        for (const std::uint8_t pixel : pixels) {
            found.mean += pixel;
            found.bright += pixel > 100 ? 1 : 0;
            found.changes += std::exchange(was_bright, pixel > 100) != (pixel > 100) ? 1 : 0;
        }
        CHECK(found.mean / 1536 / 1536 / expected.mean == doctest::Approx(1).scale(0).epsilon(0.02));
        CHECK(found.bright / 1536 / 1536 / expected.bright == doctest::Approx(1).scale(0).epsilon(0.05));
        CHECK(found.changes / 1536 / 1536 / expected.changes == doctest::Approx(1).scale(0).epsilon(0.15));
    }
}

TEST_CASE("a change to the generator needs a new scene_version") {
    CHECK(fmt::format("{} {}", scene_version, content_hash(Dataset::open("small").elements(type("uchar")))) ==
          "1 9d7cc7fac1f58a4a279ab6df0003fa1f");
}

TEST_CASE("any dataset can be had as a file") {
    const Folder folder;
    const Dataset scene = Dataset::open("small");
    CHECK(Dataset::open_file(scene.as_file(folder.path())).elements(type("uchar")) == scene.elements(type("uchar")));
    const auto own = folder.write("own.raw", "abcd");
    CHECK(Dataset::open("own.raw", folder.path()).as_file("unused") == own);
}
