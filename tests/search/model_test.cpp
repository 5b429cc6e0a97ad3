#include "support/random.hpp"
#include "tests/harness/fixtures.hpp"
#include "tuner/search/frontier.hpp"
#include "tuner/search/inverse.hpp"
#include "tuner/search/process.hpp"
#include "tuner/search/scale.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

using namespace paretune;
using namespace paretune::search;
using doctest::Approx;

namespace {

Belief belief(float mean, float deviation) {
    Belief result;
    result.mean.fill(mean);
    result.deviation.fill(deviation);
    return result;
}

} // namespace

TEST_CASE("the expected excess is within 1 % of the closed form") {
    for (const double z : {-6.0, -3.0, -2.0, -1.0, -0.3, 0.0, 0.5, 2.0}) {
        const double exact =
            std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) + z * std::erfc(-z / std::numbers::sqrt2) / 2;
        CHECK(expected_excess(belief(static_cast<float>(1 + 2 * z), 2), 1)[7] / (2 * exact) ==
              Approx(1).epsilon(0.005));
    }
}

TEST_CASE("the gains of points add up to the cells of a grid that they dominate") {
    Random random(5);
    for (int round = 0; round < 20; ++round) {
        Frontier frontier(3);
        std::vector<bool> dominated(125);
        float volume = 0;
        for (int count = 0; count < 8; ++count) {
            std::vector<float> point(3);
            std::ranges::generate(point, [&] { return static_cast<float>(random.below(6)); });
            const float gain = frontier.gain(point);
            const std::vector<Belief> sure{belief(point[0], 1e-5F), belief(point[1], 1e-5F), belief(point[2], 1e-5F)};
            CHECK(frontier.expected_gain(sure)[0] == Approx(gain).epsilon(1e-3));
            volume += gain;
            frontier.add(point);
            for (int cell = 0; cell < 125; ++cell) {
                const std::array corner{cell % 5, cell / 5 % 5, cell / 25};
                dominated[cell] = dominated[cell] || std::ranges::equal(corner, point, std::less());
            }
        }
        CHECK(volume == std::ranges::count(dominated, true));
    }
}

TEST_CASE("a symmetric matrix is inverted from its lower triangle") {
    // The inverse of min(i, j) is the second difference.
    constexpr std::size_t size = 50;
    constexpr std::size_t stride = 64;
    std::vector<float> matrix(size * stride, -7);
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            matrix[row * stride + column] = static_cast<float>(column + 1);
        }
    }
    REQUIRE(invert_symmetric(matrix, size, stride));
    CHECK(matrix[30 * stride + 30] == Approx(2));
    CHECK(matrix[23 * stride + 24] == Approx(-1));
    CHECK(matrix[40 * stride + 3] == Approx(0));
    std::vector<float> indefinite{1, 2, 2, 1};
    CHECK_FALSE(invert_symmetric(indefinite, 2, 2));
}

TEST_CASE("a fitted process finds the feature that matters and predicts between its points") {
    const CovariancePrior prior{.centre = {std::vector<Term>(2, {.weight = 1, .effect = 1}), 0.02F}, .groups = {0, 1}};
    Random random(2);
    FeatureTable points;
    std::vector<float> scores;
    while (scores.size() < 70) {
        const Features point{static_cast<float>(random.uniform() - 0.5), static_cast<float>(random.uniform() - 0.5)};
        points.push(point);
        scores.push_back(std::sin(9 * point[0]));
    }
    Process process(fit_covariance(prior, prior.centre, points, scores, {}, 20));
    CHECK(process.covariance().terms[0].weight > 10 * process.covariance().terms[1].weight);

    for (std::size_t row = 0; row < points.size(); ++row) {
        process.add(points.at(row));
    }
    process.condition(scores, {});
    FeatureTable candidates;
    candidates.push({0.1F, 0});
    candidates.push({1.5F, 0});
    const Belief before = process.predict(candidates, 0);
    CHECK(before.mean[0] == Approx(std::sin(0.9)).epsilon(0.02));
    CHECK(before.mean[0] == Approx(process.mean_at(candidates.at(0))).epsilon(1e-3));
    CHECK(before.deviation[1] > 10 * before.deviation[0]);

    process.add(candidates.at(1));
    scores.push_back(std::nanf(""));
    process.condition(scores, {});
    const Belief in_flight = process.predict(candidates, 0);
    CHECK(in_flight.mean[1] == Approx(before.mean[1]).epsilon(1e-3));
    CHECK(in_flight.deviation[1] < before.deviation[1] / 5);
}

TEST_CASE("a scale keeps the order of values, and can be undone") {
    CHECK(Scale({2, 4, 8}, {2}, Scale::Aim::minimize).score(8) == Approx(0.25));
    for (const auto aim : {Scale::Aim::minimize, Scale::Aim::maximize, Scale::Aim::none}) {
        for (const std::vector<double>& values : {std::vector{0.5, 2.0, 9.0}, {-3.0, 0.0, 4.0}, {0.0, 1e-6, 1e-4}}) {
            const Scale scale(values, {values[1]}, aim);
            CHECK((scale.score(values[0]) < scale.score(values[2])) == (aim == Scale::Aim::maximize));
            for (const double value : values) {
                CHECK(scale.value(scale.score(value)) == Approx(value).scale(values[2]).epsilon(1e-4));
            }
        }
    }
}
