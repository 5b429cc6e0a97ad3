#include "tests/harness/fixtures.hpp"
#include "tests/kernels/bench.hpp"

namespace paretune::testing {
namespace {

std::vector<std::uint32_t> levels_of(const Picture& picture) {
    std::vector<std::uint32_t> expected(256);
    for (const std::uint8_t level : picture.pixels) {
        ++expected[level];
    }
    return expected;
}

void check_counts(const Picture& picture, int few, int many) {
    const Bench bench("histogram", picture);
    std::vector<Bindings> configs = bench.sample(few, many, picture.width);
    configs.push_back(bench.default_config());
    for (const Bindings& config : configs) {
        INFO(to_text(config));
        CHECK(numbers_in<std::uint32_t>(bench.run(config)) == levels_of(picture));
    }
}

TEST_CASE("histogram counts a picture of any size") {
    check_counts(patchy_picture(1, 1), 1, 3);
    check_counts(patchy_picture(53, 43), 2, 16);
    check_counts(patchy_picture(277, 251), 2, 2);
}

TEST_CASE("pairs are counted to the last pixel, even where all are alike") {
    Picture picture = patchy_picture(331, 301);
    std::fill_n(picture.pixels.begin(), 98'000, 200);
    const Bench bench("histogram", picture);
    Bindings config = {{"WG", std::int64_t{1}},
                       {"ITEMS", std::int64_t{98304}},
                       {"STRIDED", std::int64_t{0}},
                       {"PAIRS", std::int64_t{1}},
                       {"COUNTERS", std::string("IN_PRIVATE")}};
    config.merge(bench.default_config());
    CHECK(numbers_in<std::uint32_t>(bench.run(config)) == levels_of(picture));
}

} // namespace
} // namespace paretune::testing
