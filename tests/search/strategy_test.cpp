#include "tests/harness/fixtures.hpp"
#include "tests/search/campaigns.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <set>

using namespace paretune;
using namespace paretune::testing;
using search::make_strategy;
using search::Outcome;

namespace {

Outcome in_bowl(const space::Point& point) {
    return measured({bowl(point, 2)});
}

bool are_valid_and_distinct(const space::Space& space, const std::vector<space::Point>& points) {
    return std::set(points.begin(), points.end()).size() == points.size() &&
           std::ranges::all_of(points, [&](const space::Point& point) { return space.contains(point); });
}

} // namespace

TEST_CASE("every strategy tries each valid point once, whatever it is told") {
    const std::vector<double> oddities{0, -1, 1, 1, 1e-320, 1e308, -1e308, 3.5, std::nan(""), HUGE_VAL};
    CHECK(rc::check([&](std::uint64_t seed) {
        Random random(seed);
        const auto space = grid(2 + random.below(2), 1 + static_cast<int>(random.below(3)), {"P0 <= P1"});
        search::Problem problem{.space = space, .maximize = {random.below(2) == 0}, .seed = seed};
        problem.maximize.resize(1 + random.below(4));
        const std::size_t metrics = problem.maximize.size() + random.below(2);
        if (metrics > problem.maximize.size()) {
            problem.acceptable = [](const auto&, std::span<const double> values) { return values.back() > 0; };
        }
        const auto chaos = [&](const space::Point&) {
            Outcome outcome{static_cast<Outcome::Kind>(random.below(5) % 3), std::vector<double>(metrics)};
            std::ranges::generate(outcome.values, [&] { return oddities[random.below(oddities.size())]; });
            return outcome;
        };
        for (std::size_t left = random.below(3); left > 0; --left) {
            problem.priors.push_back(drive(*make_strategy("random", problem), chaos, random.below(12)));
        }
        for (const std::string& name : search::strategy_names()) {
            const auto points = points_of(drive(*make_strategy(name, problem), chaos, 1000, 1 + random.below(9)));
            RC_ASSERT(points.size() == space.valid().value);
            RC_ASSERT(are_valid_and_distinct(space, points));
        }
    }));
}

TEST_CASE("no strategy lists a huge space") {
    const auto space = grid(12, 10, {"P0 <= P1"});
    for (const std::string& name : search::strategy_names()) {
        const auto points = points_of(drive(*make_strategy(name, {space, {false}}), in_bowl, 40));
        CHECK(points.size() == 40);
        CHECK(are_valid_and_distinct(space, points));
    }
}

TEST_CASE("a resumed strategy finds just the points that it was not told") {
    const auto space = grid(4, 8);
    const auto stored = drive(*make_strategy("random", {space, {false}}), in_bowl, 4090);
    for (const std::string& name : search::strategy_names()) {
        const auto strategy = make_strategy(name, {space, {false}});
        std::ranges::for_each(stored, [&](const auto& one) { strategy->tell(one); });
        auto points = points_of(drive(*strategy, in_bowl, 100));
        CHECK(points.size() == 6);
        std::ranges::copy(points_of(stored), std::back_inserter(points));
        CHECK(are_valid_and_distinct(space, points));
    }
}

TEST_CASE("an empty space gives nothing") {
    for (const std::string& name : search::strategy_names()) {
        CHECK_FALSE(make_strategy(name, {grid(2, 3, {"P0 > 5"}), {false}})->ask());
    }
}

TEST_CASE("a seed fixes a run") {
    for (const char* name : {"auto", "random"}) {
        const auto run = [&](std::uint64_t seed) {
            return points_of(
                drive(*make_strategy(name, {.space = grid(6, 6), .maximize = {false}, .seed = seed}), in_bowl, 30, 4));
        };
        CHECK((run(1) == run(1)));
        CHECK((run(1) != run(2)));
    }
}

TEST_CASE("exhaustive keeps the space's order") {
    CHECK(std::ranges::is_sorted(points_of(drive(*make_strategy("exhaustive", {grid(3, 3), {false}}), in_bowl, 27))));
}

TEST_CASE("auto is the default, and a misspelt strategy gets a suggestion") {
    CHECK(search::strategy_names().front() == "auto");
    CHECK_CONTAINS(refusal([] { make_strategy("randum", {grid(1, 2), {false}}); }), "did you mean \"random\"");
}
