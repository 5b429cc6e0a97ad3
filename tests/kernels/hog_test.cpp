#include "tests/harness/fixtures.hpp"
#include "tests/kernels/bench.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace paretune::testing {
namespace {

struct Variant {
    int cells;
    int bins;
    bool gauss;
    bool spatial;
    bool full_circle;
};

constexpr std::array<Variant, 4> variants{
    {{1, 8, true, false, true}, {1, 9, true, false, false}, {2, 9, false, true, false}, {4, 8, true, true, true}}};

/// A block's centre, width and height.
using Block = std::array<float, 4>;

double cell_weight(const Variant& variant, double position, int cell) {
    if (variant.spatial && variant.cells > 1) {
        return std::max(0.0, 1 - std::abs(position - 0.5 - cell));
    }
    return std::min(static_cast<int>(position), variant.cells - 1) == cell ? 1 : 0;
}

/// The definition, pixel by pixel and in double precision.
std::vector<double> describe(const Picture& picture, const Variant& variant, const Block& block) {
    const auto [centre_x, centre_y, width, height] = block;
    const double left = centre_x - width / 2.0;
    const double top = centre_y - height / 2.0;
    const auto level = [&](int x, int y) { return static_cast<int>(picture.pixels[y * picture.width + x]); };
    const int cells = variant.cells;
    const int bins = variant.bins;
    std::vector<double> sums(cells * cells * bins);
    for (int y = 1; y <= picture.height - 2; ++y) {
        for (int x = 1; x <= picture.width - 2; ++x) {
            if (x < left || x > left + width || y < top || y > top + height) {
                continue;
            }
            const int gx = level(x + 1, y) - level(x - 1, y);
            const int gy = level(x, y + 1) - level(x, y - 1);
            const double spread = std::pow((x - centre_x) / width, 2) + std::pow((y - centre_y) / height, 2);
            const double strength = std::hypot(gx, gy) * (variant.gauss ? std::exp(-2 * spread) : 1);
            const double half_turns = std::atan2(gy, gx) / std::numbers::pi;
            const double position = bins * (variant.full_circle ? half_turns / 2 : half_turns + 0.5) - 0.5;
            const int bin = static_cast<int>(std::floor(position));
            for (int cell = 0; cell < cells * cells; ++cell) {
                const double vote = strength * cell_weight(variant, cells * (x - left) / width, cell % cells) *
                                    cell_weight(variant, cells * (y - top) / height, cell / cells);
                sums[cell * bins + (bin + bins) % bins] += vote * (1 - (position - bin));
                sums[cell * bins + (bin + bins + 1) % bins] += vote * (position - bin);
            }
        }
    }
    return sums;
}

void check_kernel(const Bench& bench, const Picture& picture, const Variant& variant,
                  const std::vector<Bindings>& configs) {
    std::vector<double> expected;
    for (const Block& block : numbers_in<Block>(bench.inputs.at("regions"))) {
        std::ranges::copy(describe(picture, variant, block), std::back_inserter(expected));
    }
    const double tolerance = 1e-5 * std::ranges::max(expected);
    for (const Bindings& config : configs) {
        // OpenCL promises no accuracy for a relaxed atan2, and Intel's is poor. `tune` records such a one as wrong.
        if (to_text(config).find("MATH=-cl-fast-relaxed-math POLYNOMIAL=0") != std::string::npos) {
            continue;
        }
        INFO(to_text(config));
        const auto is_close = [&](float got, double wanted) { return std::abs(got - wanted) <= tolerance; };
        CHECK(std::ranges::equal(numbers_in<float>(bench.run(config)), expected, is_close));
    }
}

TEST_CASE("the hog reference and the default kernel give known figures") {
    Picture picture{32, 32};
    for (int y = 0; y < 32; ++y) {
        for (int x = 0; x < 32; ++x) {
            picture.pixels.push_back((7 * x * x + 13 * y + 3 * x * y) % 256);
        }
    }
    const Block block{15.3F, 16.6F, 16, 16};
    const auto check_figures = [&](int variant, int cell, const std::vector<double>& bins, double total) {
        const std::vector<double> sums = describe(picture, variants[variant], block);
        for (std::size_t bin = 0; bin < bins.size(); ++bin) {
            CHECK(std::abs(sums[cell * bins.size() + bin] - bins[bin]) < 0.011);
        }
        CHECK(std::reduce(sums.begin(), sums.end()) == doctest::Approx(total).epsilon(1e-6));
    };
    check_figures(0, 0, {2685.42, 5690.61, 4049.95, 2735.86, 2869.00, 4424.97, 4924.19, 1950.79}, 29330.77);
    check_figures(2, 1, {826.01, 673.59, 411.04, 25.18, 0.00, 306.50, 2929.81, 1957.82, 902.18}, 30839.74);
    check_figures(3, 6, {143.64, 745.84, 130.94, 0.13, 407.61, 327.23, 424.34, 76.56}, 26768.24);

    Bench bench("hog", picture, {"blocks=1", "side=16"});
    std::memcpy(bench.inputs.at("regions").data(), block.data(), sizeof block);
    check_kernel(bench, picture, variants[0], {bench.default_config()});
}

TEST_CASE("hog follows the definition in each variant") {
    const Picture picture = patchy_picture(45, 37);
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
        CAPTURE(variant);
        const Bench bench("hog", picture, {"blocks=2", "side=21", fmt::format("variant={}", variant)});
        check_kernel(bench, picture, variants[variant], bench.sample(1, 5, variant));
    }
}

TEST_CASE("hog cuts a block that is larger than the picture, and puts a pixel on an edge in one cell") {
    for (const Picture& picture : {patchy_picture(23, 19), patchy_picture(2, 1)}) {
        const Bench bench("hog", picture, {"blocks=1", "side=30", "cells=3", "bins=5"});
        std::vector<Bindings> configs = bench.sample(0, 3, picture.width);
        // The widest vectors hang furthest over the picture's edge.
        Bindings widest{{"WG_X", std::int64_t{1}}, {"VEC", std::int64_t{16}}, {"SUMS", "IN_LANES"}};
        widest.merge(bench.default_config());
        configs.push_back(widest);
        check_kernel(bench, picture, {3, 5, true, false, true}, configs);
    }
}

TEST_CASE("hog's blocks are spread over the whole of an oblong picture, and lie inside it") {
    const Bench bench("hog", patchy_picture(200, 40), {"side=16"});
    const std::vector<Block> blocks = numbers_in<Block>(bench.inputs.at("regions"));
    for (const auto& [axis, pixels] : {std::pair(0, 200), std::pair(1, 40)}) {
        const int along = axis;
        const auto [lowest, highest] =
            std::ranges::minmax(blocks, {}, [&](const Block& block) { return block[along]; });
        CHECK((lowest[axis] >= 9 && lowest[axis] < 14));
        CHECK((highest[axis] <= pixels - 10 && highest[axis] > pixels - 15));
    }
}

} // namespace
} // namespace paretune::testing
