#include "support/random.hpp"
#include "tests/harness/fixtures.hpp"
#include "tuner/learn/doubt.hpp"
#include "tuner/learn/telling.hpp"
#include "tuner/learn/tree.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

namespace paretune::learn {
namespace {

using Values = std::vector<double>;
using Law = std::function<Values(const Values&)>;

void add_point(Problem& problem, const Values& inputs, const Values& costs) {
    while (problem.features.size() < inputs.size()) {
        problem.features.push_back({std::string(1, static_cast<char>('a' + problem.features.size()))});
    }
    while (problem.choices.size() < costs.size()) {
        problem.choices.push_back({std::to_string(problem.choices.size()), {{"choice", std::ssize(problem.choices)}}});
    }
    for (std::size_t feature = 0; feature < inputs.size(); ++feature) {
        problem.features[feature].values.push_back(inputs[feature]);
    }
    problem.costs.insert(problem.costs.end(), costs.begin(), costs.end());
}

/// Features from 8 to 4096, and costs with 2% of noise.
Problem draw_problem(std::size_t points, std::size_t features, const Law& law, std::uint64_t seed = 1) {
    Random random(seed);
    Problem problem;
    for (std::size_t point = 0; point < points; ++point) {
        Values inputs(features);
        std::ranges::generate(inputs, [&] { return std::round(std::exp2(3 + 9 * random.uniform())); });
        Values costs = law(inputs);
        std::ranges::for_each(costs, [&](double& cost) { cost *= std::exp(0.02 * random.normal()); });
        add_point(problem, inputs, costs);
    }
    return problem;
}

Score on_fresh_points(const Selector& selector, std::size_t features, const Law& law) {
    const Problem fresh = draw_problem(2000, features, law, 99);
    return score(fresh, selector.picks(fresh));
}

/// Offloading pays where the work outweighs the copying. The fourth feature is idle.
Values offload(const Values& x) {
    return {x[0] * x[1] * x[1], x[0] * x[1] * x[1] / 20 + 100 * x[0] * x[2]};
}

TEST_CASE("a score compares picks with the oracle") {
    Problem problem;
    add_point(problem, {1}, {1, 2, 4});
    add_point(problem, {2}, {30, 10, unmeasured});
    add_point(problem, {3}, {forbidden, 5, 6});
    const Score result = score(problem, std::vector<std::size_t>{1, 2, 1});
    CHECK(result.errors == 2);
    CHECK(result.assumed == 1);
    CHECK(result.time_lost == doctest::Approx((2 + 30 + 5) / 16.0 - 1));
    CHECK(result.mean_slowdown == doctest::Approx(std::cbrt(6) - 1));
    CHECK(result.worst_slowdown == doctest::Approx(2));
}

TEST_CASE("a product of features is found, without the idle ones") {
    const Problem problem = draw_problem(400, 4, offload);
    const Selector selector = fit_selector(problem, {.depth = 1, .family = Family::ratio_tree});
    CHECK_CONTAINS(selector_text(problem, selector), "b^2 / c <= ");
    CHECK(selector.numbers() == 5);
    CHECK(on_fresh_points(selector, 4, offload).time_lost < 0.005);
    CHECK(on_fresh_points(fit_selector(problem, {.depth = 1, .family = Family::tree}), 4, offload).mean_slowdown >
          0.05);
}

TEST_CASE("a power law makes more of a few points than a tree") {
    const auto accuracy = [problem = draw_problem(30, 4, offload)](Family family) {
        return on_fresh_points(fit_selector(problem, {.family = family}), 4, offload).accuracy();
    };
    CHECK(accuracy(Family::power_law) > 0.9);
    CHECK(accuracy(Family::power_law) > accuracy(Family::tree) + 0.03);
}

TEST_CASE("steps that no power law fits get a tree, and limits on its size hold") {
    const Law cache = [](const Values& x) {
        return Values{x[0] > 100 && x[0] < 900 ? 1 : 1.6, x[1] > 500 ? 1.1 : 1.4, 1.3};
    };
    const Problem problem = draw_problem(2500, 3, cache);
    const Lesson lesson = learn(problem, {.folds = 3});
    CHECK(lesson.ladder[lesson.chosen].family == Family::tree);
    CHECK(lesson.selector().features() == std::vector<std::size_t>{0, 1});
    CHECK(lesson.held_out.time_lost < 0.003);
    CHECK(lesson.fixed_score.time_lost > 0.1);
    CHECK(fit_selector(problem, {.most_numbers = 7}).numbers() == 7);
    CHECK(fit_selector(problem, {.depth = 1, .family = Family::tree}).numbers() == 4);
}

TEST_CASE("what was learned by heart earns nothing on held-out points") {
    Random random(5);
    const Problem problem =
        draw_problem(60, 3, [&](const Values&) { return Values{1 + random.uniform(), 1 + random.uniform()}; });
    const Lesson lesson = learn(problem, {.family = Family::ratio_tree, .folds = 4});
    CHECK(score(problem, lesson.ladder.back().selector.picks(problem)).accuracy() > 0.8);
    CHECK(lesson.rung_scores.back().accuracy() < 0.65);
    CHECK(lesson.held_out.accuracy() < 0.65);
}

TEST_CASE("a point's own costs play no part in its held-out pick") {
    Problem problem = draw_problem(24, 3, offload);
    const Settings settings{.depth = 2, .family = Family::ratio_tree, .folds = 3};
    const std::vector<std::size_t> before = learn(problem, settings).held_out_picks;
    for (const std::size_t point : {0, 7, 15}) {
        // The winner stays, since the folds are dealt by it.
        Problem changed = problem;
        changed.costs[2 * point] *= 1e4;
        changed.costs[2 * point + 1] *= 1e4;
        changed.costs[2 * point + 1 - problem.best_at(point)] *= 100;
        const std::vector<std::size_t> after = learn(changed, settings).held_out_picks;
        for (std::size_t at = point; at < before.size(); at += problem.points()) {
            CHECK(after[at] == before[at]);
        }
    }
}

TEST_CASE("folds are even, and keep together what --by names") {
    Problem problem;
    for (int point = 0; point < 60; ++point) {
        add_point(problem, {static_cast<double>(point % 4), static_cast<double>(point)}, {1, point < 10 ? 0.5 : 2});
    }
    const Ground ground(problem);
    const std::vector<std::size_t> folds = deal_folds(ground, all_rows(problem), {});
    for (std::size_t fold = 0; fold < 10; ++fold) {
        CHECK(std::ranges::count(folds, fold) == 6);
        CHECK(std::count(folds.begin(), folds.begin() + 10, fold) == 1);
    }
    const std::vector<std::size_t> by_value = deal_folds(ground, all_rows(problem), {.held_out_by = "a"});
    CHECK(std::equal(by_value.begin() + 4, by_value.end(), by_value.begin()));
    CHECK(std::ranges::max(by_value) == 3);
    CHECK_CONTAINS(testing::refusal([&] { learn(problem, {.held_out_by = "c"}); }), "--by c");
}

TEST_CASE("a choice that is ruled out at one point can still be the best fixed one") {
    Problem problem;
    add_point(problem, {1}, {3, 1});
    add_point(problem, {2}, {1, forbidden});
    add_point(problem, {3}, {3, 1});
    const Lesson lesson = learn(problem, {});
    CHECK(lesson.fixed == 1);
    CHECK(lesson.fixed_score.time_lost == 0);
}

TEST_CASE("two points with clear winners are told apart") {
    Problem problem;
    add_point(problem, {16}, {1, 3});
    add_point(problem, {4096}, {300, 100});
    CHECK(learn(problem, {}).selector().picks(problem) == std::vector<std::size_t>{0, 1});
}

TEST_CASE("on any problem, a pick is allowed and a tree's leaves share out the points") {
    CHECK(rc::check([](std::uint64_t seed) {
        Random random(seed);
        const Values odd{0, -3, 1, 2, 1e-200, 1e200, 7.5, -1e300};
        const Values costs{1, 2, 1e-90, 1e90, unmeasured, forbidden};
        Problem problem;
        for (std::size_t left = 1 + random.below(12); left > 0; --left) {
            Values row{costs[random.below(6)], costs[random.below(6)], costs[random.below(6)]};
            row[random.below(3)] = 1.5;
            add_point(problem, {odd[random.below(8)], odd[2 + random.below(5)], odd[2 + random.below(5)]}, row);
        }
        for (const Rung& rung : fit_ladder(Ground(problem), all_rows(problem), {.depth = 3})) {
            for (std::size_t point = 0; point < problem.points(); ++point) {
                const std::size_t pick = rung.selector.pick(problem, point);
                RC_ASSERT(pick != no_choice && problem.costs_at(point)[pick] != forbidden);
            }
            if (const Tree* tree = std::get_if<Tree>(&rung.selector.model)) {
                std::size_t points = 0;
                std::ranges::for_each(tree->nodes,
                                      [&](const Tree::Node& node) { points += node.is_leaf() ? node.points : 0; });
                RC_ASSERT(points == problem.points());
            } else {
                for (const Values& weights : std::get<PowerLaw>(rung.selector.model).weights) {
                    RC_ASSERT(std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); }));
                }
            }
        }
    }));
}

TEST_CASE("doubtful points close in on a crossover") {
    const auto law = [](double size) { return Values{size < 3000 ? 1.0 : 3.0, 2}; };
    Problem problem;
    for (const double size : {1.0, 1e6}) {
        add_point(problem, {size}, law(size));
    }
    const Ranges ranges{{"a", spread_values(1, 1e6, 1)}};
    for (int step = 0; step < 12; ++step) {
        const auto doubts =
            most_doubtful(problem, {.family = Family::tree}, ranges, 1, [](const Doubt&) { return true; });
        const double size = *to_number(doubts.at(0).inputs.at("a"));
        CHECK(std::ranges::count(problem.features[0].values, size) == 0);
        add_point(problem, {size}, law(size));
    }
    // Twelve evenly spread points would leave a gap of a factor of 2.9.
    const double found = std::get<Tree>(fit_selector(problem, {.family = Family::tree}).model).nodes.front().threshold;
    CHECK(found == doctest::Approx(3000).epsilon(0.15));
    CHECK(most_doubtful(problem, {.family = Family::tree}, {{"a", {1, 1e6}}}, 1, [](const Doubt&) {
              return true;
          }).empty());
    CHECK(values_between(Values{32, 128, 64}) == Values{32, 64, 96, 128});
}

} // namespace
} // namespace paretune::learn
