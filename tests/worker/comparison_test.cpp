#include "tests/harness/fixtures.hpp"
#include "tuner/worker/comparison.hpp"

#include <rapidcheck.h>

#include <bit>
#include <cmath>

namespace paretune::worker {
namespace {

template <typename Number>
Comparison compare(std::string_view type, const std::vector<Number>& expected, const std::vector<Number>& actual,
                   const program::Tolerance& tolerance = {}) {
    const auto bytes = [](const std::vector<Number>& numbers) {
        return std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
    };
    return ExpectedOutput("y", *datasets::ElementType::parse(type), tolerance,
                          std::make_shared<const std::string>(bytes(expected)))
        .compare(bytes(actual));
}

bool match(const std::vector<float>& expected, const std::vector<float>& actual,
           const program::Tolerance& tolerance = {}) {
    return !compare("float", expected, actual, tolerance).mismatch;
}

TEST_CASE("integers match exactly, wherever the one difference lies") {
    CHECK(rc::check([](std::int64_t value) {
        const std::vector<std::int64_t> expected(*rc::gen::resize(100, rc::gen::inRange(1, 3000)), value | 1LL << 60);
        std::vector<std::int64_t> actual = expected;
        RC_ASSERT(!compare("long", expected, actual).mismatch);
        const auto place = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, actual.size()));
        actual[place] ^= 1;
        RC_ASSERT(compare("long", expected, actual).mismatch.value_or("").starts_with(fmt::format("y[{}] ", place)));
    }));
    CHECK(compare<std::uint8_t>("uchar", {0, 7}, {255, 7}).mismatch ==
          "y[0] is 255, but should be 0; 1 of 2 numbers differ");
    CHECK(!compare<std::uint8_t>("uchar", {0, 7}, {1, 6}, {.atol = 1}).mismatch);
}

TEST_CASE("the default tolerance scales with the data") {
    for (const float scale : {1e-20F, 1.0F, 1e20F}) {
        CHECK(match({scale, 2 * scale, 0}, {scale * 1.00001F, 2 * scale, scale * 1e-6F}));
        CHECK(!match({scale, 2 * scale, 0}, {scale * 1.01F, 2 * scale, 0}));
        CHECK(!match({scale, 2 * scale, 0}, {scale, 2 * scale, scale / 100}));
    }
    // One huge entry excuses nothing elsewhere.
    CHECK(!match({1e30F, 1, 1, 1}, {1e30F, 1, 1, 2}));
    CHECK(compare<double>("double", {1}, {1 + 1e-6}).mismatch);
}

TEST_CASE("a stated tolerance is all that is allowed") {
    CHECK(match({1000}, {1000.5F}, {.atol = 0.5}));
    CHECK(!match({1e6F}, {1e6F + 1}, {.atol = 0.5}));
    CHECK(match({1000}, {1009}, {.rtol = 0.01}));
    CHECK(!match({1000}, {1011}, {.rtol = 0.01}));
    CHECK(compare<float>("float", {1, 2}, {1.25F, 1.5F}, {.atol = 1}).max_error == 0.5);
}

TEST_CASE("NaN, infinity and poison match only themselves") {
    const program::Tolerance any{1e30, 1e30};
    const auto poison = std::bit_cast<float>(0xffffffffU);
    CHECK(!match({1}, {NAN}, any));
    CHECK(!match({NAN}, {1}, any));
    CHECK(!match({1}, {INFINITY}, any));
    CHECK(!match({INFINITY}, {-INFINITY}, any));
    CHECK(!match({NAN}, {poison}, any));
    CHECK(match({NAN, INFINITY, poison, 0}, {-NAN, INFINITY, poison, -0.0F}));
}

TEST_CASE("padding is not compared") {
    CHECK(!compare<float>("float3", {1, 2, 3, 4}, {1, 2, 3, 9}).mismatch);
    CHECK(compare<float>("float4", {1, 2, 3, 4}, {1, 2, 3, 9}).mismatch);
    CHECK(match({1, 2}, {1, 2, 9}));
}

} // namespace
} // namespace paretune::worker
