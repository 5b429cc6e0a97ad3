#include "tests/harness/fixtures.hpp"
#include "tests/kernels/bench.hpp"

namespace paretune::testing {
namespace {

void check_counts(const Picture& picture, int few, int many) {
    std::vector<std::uint32_t> expected(256);
    for (const std::uint8_t level : picture.pixels) {
        ++expected[level];
    }
    const Bench bench("histogram", picture);
    std::vector<Bindings> configs = bench.sample(few, many, picture.width);
    configs.push_back(bench.default_config());
    for (const Bindings& config : configs) {
        INFO(to_text(config));
        CHECK(numbers_in<std::uint32_t>(bench.run(config)) == expected);
    }
}

TEST_CASE("histogram counts a picture of any size") {
    check_counts(patchy_picture(1, 1), 1, 3);
    check_counts(patchy_picture(53, 43), 2, 16);
    check_counts(patchy_picture(277, 251), 2, 2);
}

} // namespace
} // namespace paretune::testing
