#include "tests/harness/fixtures.hpp"
#include "tests/search/campaigns.hpp"

#include <algorithm>
#include <cmath>

using namespace paretune;
using namespace paretune::testing;
using search::make_strategy;
using search::Outcome;

namespace {

/// Least, at 1, in one point of a grid of at least 7 values.
double time_at(const space::Point& point) {
    return 0.95 + bowl(point, 6) / 20;
}

Outcome timed(const space::Point& point) {
    return measured({time_at(point)});
}

search::Prior sampled(const space::Space& space, const Landscape& landscape, std::size_t count) {
    return drive(*make_strategy("random", {.space = space, .maximize = {false}, .seed = 9}), landscape, count);
}

} // namespace

TEST_CASE("auto finds the optimum among 10,000 points in 60 tries") {
    const auto space = grid(4, 10);
    SUBCASE("one at a time") {
        CHECK(least(search_for({space, {false}}, timed, 60)) == 1);
    }
    SUBCASE("in batches") {
        CHECK(least(search_for({space, {false}}, timed, 60, 8)) == 1);
    }
    SUBCASE("of a metric that reaches zero or below") {
        for (const double shift : {1.0, 50.0}) {
            const auto shifted = [&](const space::Point& point) { return measured({bowl(point, 6) - shift}); };
            CHECK(least(search_for({space, {false}}, shifted, 60)) == 1 - shift);
        }
    }
    SUBCASE("when maximising") {
        for (const double top : {0.0, 500.0}) {
            const auto hill = [&](const space::Point& point) { return measured({top - bowl(point, 6)}); };
            CHECK(std::ranges::count(points_of(search_for({space, {true}}, hill, 60)), space::Point(4, 6)) == 1);
        }
    }
    SUBCASE("when slow runs are cut short") {
        const auto impatient = [](const space::Point& point) {
            return time_at(point) > 3 ? Outcome{Outcome::Kind::cut_short, {3}} : timed(point);
        };
        CHECK(least(search_for({space, {false}}, impatient, 60)) == 1);
    }
}

TEST_CASE("auto gets close despite noise and outliers") {
    Random random(1);
    const auto noisy = [&](const space::Point& point) {
        return measured({time_at(point) * (1 + 0.03 * random.normal()) * (random.below(20) == 0 ? 2 : 1)});
    };
    const auto points = points_of(search_for({grid(4, 10), {false}}, noisy, 64, 8));
    CHECK(time_at(std::ranges::min(points, {}, time_at)) < 1.06);
}

TEST_CASE("the search goes on when the first 20 fail or all times are equal") {
    for (const Outcome& dull : {Outcome{}, measured({5})}) {
        int calls = 0;
        const auto late = [&](const space::Point& point) { return ++calls <= 20 ? dull : timed(point); };
        const auto tried = search_for({grid(3, 10), {false}}, late, 100);
        CHECK(tried.size() == 100);
        CHECK(least(tried) < 1.06);
    }
}

TEST_CASE("auto learns to avoid a region that fails") {
    const auto fragile = [](const space::Point& point) { return point[0] + point[1] < 11 ? Outcome{} : timed(point); };
    const auto tried = search_for({grid(4, 10), {false}}, fragile, 70);
    CHECK(least(tried) == 1);
    CHECK(std::ranges::count_if(tried, [](const auto& one) { return one.outcome.values.empty(); }) < 30);
}

TEST_CASE("auto finds the 8 flags that matter among 200") {
    space::Definition definition;
    for (int flag = 0; flag < 200; ++flag) {
        definition.parameters.push_back({"F" + std::to_string(flag), {"", "-fon"}, true});
    }
    const auto compile = [](const space::Point& point) {
        double time = 1;
        for (std::size_t flag = 3; flag < point.size(); flag += 25) {
            time *= point[flag] == flag % 2 ? 1 : 1.1;
        }
        return measured({time});
    };
    CHECK(least(search_for({space::Space(definition), {false}}, compile, 60)) == 1);
}

TEST_CASE("auto searches along a bound instead of filtering afterwards") {
    // Every knob buys accuracy with time, and the first five buy it cheaply. One point in 50 is accurate enough.
    const auto trade = [](const space::Point& point) {
        double time = 1;
        double effort = 0;
        for (std::size_t knob = 0; knob < point.size(); ++knob) {
            time += point[knob] * (knob < 5 ? 0.1 : 1);
            effort += point[knob] * (knob < 5 ? 0.3 : 0.02);
        }
        return measured({time, std::exp(-effort)});
    };
    const auto accurate = [](const space::Point&, std::span<const double> values) { return values[1] < 0.02; };
    auto tried = search_for({grid(10, 4), {false}, accurate}, trade, 30);
    std::erase_if(tried, [&](const auto& one) { return !accurate(one.point, one.outcome.values); });
    CHECK(least(tried) < 3.5);
}

TEST_CASE("auto finds the front of several objectives") {
    for (const std::size_t objectives : {2U, 3U, 4U}) {
        // P0 trades even objectives against odd ones, and the others are best at 6: the front has 10 points in 10,000.
        const auto trade = [&](const space::Point& point) {
            Outcome outcome = measured({});
            while (outcome.values.size() < objectives) {
                const double share = outcome.values.size() % 2 == 0 ? point[0] : 9 - point[0];
                outcome.values.push_back((1 + share / 5) * time_at({point.begin() + 1, point.end()}));
            }
            return outcome;
        };
        const auto points = points_of(search_for({grid(4, 10), std::vector<bool>(objectives)}, trade, 80));
        CHECK(std::ranges::count_if(
                  points, [](const space::Point& point) { return point == space::Point{point[0], 6, 6, 6}; }) >= 8);
    }
}

TEST_CASE("other devices' results") {
    const auto space = grid(5, 10);
    search::Problem problem{space, {false}};
    const auto cold = search_for(problem, timed, 60);

    SUBCASE("speed the search up, though sparse and not quite right") {
        problem.priors = {sampled(space, [](const auto& point) { return measured({30 + bowl(point, 5.4)}); }, 100)};
        CHECK(least(search_for(problem, timed, 10)) < 1.11);
        CHECK(least({cold.begin(), cold.begin() + 10}) > 1.2);
    }
    SUBCASE("change nothing if they are noise") {
        Random random(3);
        problem.priors = {sampled(space, [&](const auto&) { return measured({1 + random.uniform()}); }, 200), {}};
        CHECK((points_of(search_for(problem, timed, 60)) == points_of(cold)));
    }
    SUBCASE("are overruled if they mislead") {
        problem.priors = {sampled(space, [](const auto& point) { return measured({20 + bowl(point, 1)}); }, 200)};
        CHECK(least(search_for(problem, timed, 80)) < 1.06);
    }
    SUBCASE("never lead out of the space") {
        problem.priors = {search_for(problem, timed, 60)};
        problem.space = grid(5, 10, {"P0 < 4"});
        const auto points = points_of(search_for(problem, timed, 20));
        CHECK(std::ranges::all_of(points, [](const space::Point& point) { return point[0] < 4; }));
    }
}

TEST_CASE("auto makes use of thousands of stored results") {
    const auto space = grid(6, 10);
    const auto strategy = make_strategy("auto", {space, {false}});
    const search::Prior stored = sampled(space, timed, 3000);
    std::ranges::for_each(stored, [&](const auto& one) { strategy->tell(one); });
    REQUIRE(least(stored) > 1);
    CHECK(least(drive(*strategy, timed, 12)) == 1);
}

TEST_CASE("the stopping rule") {
    const auto tried_until_converged = [](const space::Space& space, const Landscape& landscape) {
        const auto strategy = make_strategy("auto", {space, {false}});
        std::vector<search::Observation> tried;
        for (std::optional<space::Point> point; !strategy->has_converged() && (point = strategy->ask());) {
            strategy->tell(tried.emplace_back(search::Observation{*point, landscape(*point)}));
        }
        return tried;
    };
    CHECK(tried_until_converged(grid(2, 8), timed).size() == 64);
    const auto tried = tried_until_converged(grid(3, 9), timed);
    CHECK(tried.size() <= 729 / 8);
    CHECK(least(tried) == 1);
    CHECK(tried_until_converged(grid(2, 20), [](const auto&) { return measured({1}); }).size() == 40);
    CHECK(tried_until_converged(grid(2, 20), [](const auto&) { return Outcome{}; }).size() == 100);
}

TEST_CASE("a point told again replaces itself") {
    const auto strategy = make_strategy("auto", {grid(2, 20), {false}});
    const auto tried = drive(*strategy, [](const auto&) { return measured({1}); }, 40);
    REQUIRE(strategy->has_converged());
    strategy->tell({tried.back().point, measured({0.5})});
    CHECK_FALSE(strategy->has_converged());
}

TEST_CASE("batches are small on a small budget, and large in a sweep") {
    const auto batch = [](const space::Space& space, std::optional<std::size_t> budget) {
        return make_strategy("auto", {.space = space, .maximize = {false}, .budget = budget})->useful_batch();
    };
    CHECK(batch(grid(4, 10), std::nullopt) == 8);
    CHECK(batch(grid(4, 10), 12) == 2);
    CHECK(batch(grid(4, 10), 10'000) == search::sweep_batch);
    CHECK(batch(grid(2, 8), std::nullopt) == search::sweep_batch);
}
