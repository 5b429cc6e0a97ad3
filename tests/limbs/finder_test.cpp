#include "programs/limbs/finder.hpp"
#include "programs/limbs/planted.hpp"
#include "tests/harness/fixtures.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <set>

using namespace paretune;
using namespace paretune::limbs;

namespace {

using Places = std::set<std::pair<int, int>>;

/// The search as it is defined: a direct convolution in doubles, of the whole picture, with its edge repeated.
struct Reference {
    Reference(const Picture& picture, int mask)
        : width(picture.width), height(picture.height), margin(2 * mask), pitch(width + 2 * margin),
          scores(picture.colours.size() / 3), reaches(scores.size()) {
        for (int channel = 0; channel < 3; ++channel) {
            for (int y = -margin; y < height + margin; ++y) {
                for (int x = -margin; x < width + margin; ++x) {
                    const int pixel = std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1);
                    padded[channel].push_back(picture.colours[3 * pixel + channel]);
                }
            }
        }
        for (const Filter& filter : make_filters(mask)) {
            for (int pixel = 0; pixel < width * height; ++pixel) {
                const int x = pixel % width;
                const int y = pixel / width;
                double score = 0;
                for (int channel = 0; channel < 3; ++channel) {
                    const double left = response(filter, channel, x - filter.side_x, y - filter.side_y);
                    const double right = response(filter, channel, x + filter.side_x, y + filter.side_y);
                    score += left * right < 0 ? std::min(std::abs(left), std::abs(right)) / 3 : 0;
                }
                if (score > scores[pixel]) {
                    scores[pixel] = score;
                    reaches[pixel] = filter.reach;
                }
            }
        }
    }

    double response(const Filter& filter, int channel, int x, int y) const {
        double sum = 0;
        const float* weight = filter.weights.data();
        for (int v = -filter.radius; v <= filter.radius; ++v) {
            const double* row = &padded[channel][(margin + y + v) * pitch + margin + x];
            for (int u = -filter.radius; u <= filter.radius; ++u) {
                sum += *weight++ * row[u];
            }
        }
        return sum;
    }

    Places maxima(double threshold) const {
        Places places;
        for (int pixel = 0; pixel < width * height; ++pixel) {
            bool is_highest = scores[pixel] >= threshold;
            for (int other = 0; is_highest && other < width * height; ++other) {
                const int way =
                    std::max(std::abs(other % width - pixel % width), std::abs(other / width - pixel / width));
                is_highest = way > reaches[pixel] || scores[other] <= scores[pixel];
            }
            if (is_highest) {
                places.emplace(pixel % width, pixel / width);
            }
        }
        return places;
    }

    int width;
    int height;
    int margin;
    int pitch;
    std::array<std::vector<double>, 3> padded;
    std::vector<double> scores;
    std::vector<int> reaches;
};

void check_against(const Reference& reference, const Picture& picture, int mask, const Tuning& tuning) {
    INFO(tuning.method, " with ", tuning.lanes, " lanes and patches of ", tuning.patch);
    const Finder finder(picture.width, picture.height, mask, tuning);
    Places places;
    for (const Limb& limb : finder.find(picture, 10.3, 1000)) {
        places.emplace(static_cast<int>(limb.x), static_cast<int>(limb.y));
    }
    CHECK(places == reference.maxima(10.3));
    const auto is_close = [](double one, double other) { return std::abs(one - other) < 2e-3; };
    CHECK(std::ranges::equal(finder.scores(), reference.scores, is_close));
}

} // namespace

TEST_CASE("both methods agree with a direct convolution, however the picture is cut up") {
    const Picture picture = plant({.width = 91, .height = 29, .limbs = 5}, 8);
    const Reference reference(picture, 8);
    REQUIRE(reference.maxima(10.3).size() >= 5);
    // These give transforms with stages of every radix.
    for (const int patch : {48, 80, 96, 512}) {
        check_against(reference, picture, 8, {.patch = patch});
    }
    check_against(reference, picture, 8, {.lanes = 1, .batch = 6, .patch = 64, .group = 8, .fft_group = 4});
    check_against(reference, picture, 8, {.method = "direct", .patch = 48});
    check_against(reference, picture, 8, {.method = "direct", .lanes = 1, .batch = 12, .rows = 1});
}

TEST_CASE("pictures smaller than the mask are searched like any other") {
    for (const auto& [width, height] : {std::pair(1, 1), {2, 9}, {17, 3}}) {
        const Picture picture = plant({.width = width, .height = height, .noise = 60}, 15);
        const Reference reference(picture, 15);
        for (const char* method : {"fft", "direct"}) {
            const Finder finder(width, height, 15, {.method = method});
            finder.find(picture, 10, 10);
            CHECK(std::ranges::equal(finder.scores(), reference.scores,
                                     [](double one, double other) { return std::abs(one - other) < 2e-3; }));
        }
    }
}

TEST_CASE("nine in ten planted limbs are found, among few other candidates") {
    for (const int mask : {16, 22, 40}) {
        const Finder finder(400, 300, mask, {});
        double recall = 0;
        double precision = 0;
        for (const std::uint64_t seed : {101, 102, 103, 104}) {
            const Picture picture = plant({.width = 400, .height = 300, .limbs = 15, .seed = seed}, mask);
            const Metrics metrics = quality(picture.planted, finder.find(picture, 16, 100));
            recall += metrics.at("recall") / 4;
            precision += metrics.at("precision") / 4;
        }
        CHECK(recall >= 0.9);
        CHECK(precision >= 0.7);
    }
}

TEST_CASE("a red bar on equally bright blue is a limb, and a single edge is not") {
    Picture picture{120, 80, std::vector<std::uint8_t>(std::size_t{3} * 120 * 80)};
    for (int y = 0; y < 80; ++y) {
        for (int x = 0; x < 120; ++x) {
            const bool is_red = x > 90 || (std::abs(x - 40) <= 5 && std::abs(y - 30) <= 11);
            picture.pixel(x, y)[is_red ? 0 : 2] = 150;
        }
    }
    const std::vector<Limb> found = Finder(120, 80, 22, {}).find(picture, 40, 10);
    REQUIRE(found.size() == 1);
    CHECK(quality({{{40, 30, std::acos(0.0), 23, 11}}}, found).at("recall") == 1);
    CHECK(quality({{{40, 30, 0, 23, 11}}}, found).at("recall") == 0);
    CHECK(found[0].score == doctest::Approx(100).epsilon(0.15));
}

TEST_CASE("patches have room for their filters, and lengths that the transform takes") {
    const std::array banks = {make_filters(smallest_mask), make_filters(23), make_filters(largest_mask)};
    CHECK(rc::check([&] {
        const int lanes = 1 << *rc::gen::inRange(0, 5);
        const int width = *rc::gen::inRange(1, 9000);
        const int height = *rc::gen::inRange(1, 9000);
        const int most = *rc::gen::inRange(16, 1025);
        const Patches patches(width, height, banks.at(*rc::gen::inRange(0, 3)), most, lanes);
        for (const Axis& axis : {patches.x, patches.y}) {
            RC_ASSERT(axis.length % 16 == 0 && 1024 * 81 * 25 % axis.length == 0);
            RC_ASSERT(axis.step > 0 && axis.step + 2 * (patches.radius + patches.side) <= axis.length);
        }
        RC_ASSERT(patches.x.step % lanes == 0 && patches.x.responses + 2 * patches.radius <= patches.pitch);
    }));
}
