#include "tests/harness/fixtures.hpp"
#include "tuner/space/analysis.hpp"
#include "tuner/space/space.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace paretune::space {
namespace {

using Texts = std::vector<std::string>;
using testing::refusal;

Parameter parameter(std::string name, std::string_view values) {
    return {std::move(name), expression::Expression(values, {}).evaluate_list({})};
}

/// P0, P1, ..., each from 0 up to `values`.
std::vector<Parameter> numbered(int count, int values) {
    std::vector<Parameter> parameters;
    parameters.reserve(count);
    for (int index = 0; index < count; ++index) {
        parameters.push_back(parameter(fmt::format("P{}", index), fmt::format("range({})", values)));
    }
    return parameters;
}

Definition define(std::vector<Parameter> parameters, const Texts& constraints) {
    Texts names{"N"};
    for (const Parameter& declared : parameters) {
        names.push_back(declared.name);
    }
    Definition definition{std::move(parameters)};
    for (const std::string& constraint : constraints) {
        definition.constraints.emplace_back(constraint, names);
    }
    return definition;
}

Definition abc(const Texts& constraints) {
    return define({parameter("a", "[1,2,3,4,8]"), parameter("b", "[1,2,3,4,8]"), parameter("c", "[1,2,4,6]")},
                  constraints);
}

/// `pattern` for i from 0 up to `count`, where {0} is i and {1} is i + `offset`.
Texts repeat(std::string_view pattern, int count, int offset = 1) {
    Texts texts;
    for (int index = 0; index < count; ++index) {
        texts.push_back(fmt::format(fmt::runtime(pattern), index, index + offset));
    }
    return texts;
}

std::string join(const Texts& texts, std::string_view glue) {
    std::string joined;
    for (const std::string& text : texts) {
        joined += (joined.empty() ? "" : std::string(glue)) + text;
    }
    return joined;
}

std::vector<Point> walked(const Space& space, std::size_t most = SIZE_MAX) {
    std::vector<Point> points;
    const auto next = space.walk();
    for (std::optional<Point> point; points.size() < most && (point = next());) {
        points.push_back(*point);
    }
    return points;
}

bool meets(const Definition& definition, const Bindings& config) {
    try {
        return std::ranges::all_of(definition.constraints, [&](const auto& rule) { return rule.holds(config); });
    } catch (const expression::EvaluationError&) {
        return false;
    }
}

TEST_CASE("conditions keep as many configurations as they do in Python") {
    const std::map<std::string, int> counts{{"(a//b)*b == a", 48},  {"a != b != c", 68},    {"not a == b", 80},
                                            {"a/b == 2", 12},       {"a % (b/c) == 0", 52}, {"2 < a*b < 8", 28},
                                            {"a not in (1,b)", 64}, {"a % b", 52},          {"a//b == 2", 16},
                                            {"(a-b) % 3 == 1", 32}, {"(a-b)//2 == -1", 20}, {"-a**2 < -4", 60},
                                            {"(a or b) == a", 100}, {"c**-1 == 0.5", 25},   {"a & 2 == 2", 40}};
    for (const auto& entry : counts) {
        CHECK_MESSAGE(Space(abc({entry.first})).valid().value == entry.second, entry.first);
    }
}

TEST_CASE("every query agrees with brute force") {
    const Texts patterns{"{0} < {1}",
                         "{0} + {1} * {2} != 3",
                         "{0} % {1} == 0",
                         "{0} == 0 or {1} // {0} < {2}",
                         "{0} <= {1} <= {2}",
                         "sum([{0}, {1}, {2}]) % 3",
                         "{0} in [{1} + k for k in range({2})]",
                         "({0}, {1}) != ({2}, 1)",
                         "({0} if {1} > 1 else {2} / 2) >= 1",
                         "[{0}, {1}] + [2] != [1, 1, {2}]",
                         "max({0}, {1}, 1) > {2} and {2} != 1",
                         "str({0}) + 'x' < str({1})"};
    CHECK(rc::check([&] {
        Texts constraints;
        const auto any_name = [] { return fmt::format("P{}", *rc::gen::resize(100, rc::gen::inRange(0, 4))); };
        for (int left = *rc::gen::inRange(1, 5); left > 0; --left) {
            constraints.push_back(
                fmt::format(fmt::runtime(*rc::gen::elementOf(patterns)), any_name(), any_name(), any_name()));
        }
        const Definition definition = define(numbered(4, 4), constraints);
        const Space space(definition);
        const std::vector<Point> all = walked(Space(define(numbered(4, 4), {})));
        std::vector<Point> valid;
        for (const Point& point : all) {
            if (meets(definition, space.config(point))) {
                valid.push_back(point);
                RC_ASSERT(space.find(space.config(point)) == std::optional(point));
            }
        }
        RC_ASSERT(walked(space) == valid);
        RC_ASSERT(space.valid().value == static_cast<long double>(valid.size()));
        RC_ASSERT(space.first() == (valid.empty() ? std::nullopt : std::optional(valid.front())));
        RC_ASSERT(walked(Space::of_points(definition.parameters, {valid.rbegin(), valid.rend()})) == valid);

        const Point centre = *rc::gen::elementOf(all);
        std::set<Point> near;
        std::ranges::copy_if(valid, std::inserter(near, near.end()), [&](const Point& point) {
            return std::inner_product(point.begin(), point.end(), centre.begin(), 0, std::plus{},
                                      std::not_equal_to{}) == 1;
        });
        const std::vector<Point> found = space.neighbours(centre);
        RC_ASSERT(found.size() == near.size());
        RC_ASSERT(std::set(found.begin(), found.end()) == near);
        RC_ASSERT(space.contains(centre) == std::ranges::binary_search(valid, centre));
    }));
}

TEST_CASE("samples are uniform") {
    const Space space(define(numbered(3, 4), {"P0 <= P1 <= P2"}));
    REQUIRE(space.valid().value == 20);
    Random random(1);
    std::map<Point, int> seen;
    for (int draw = 0; draw < 20'000; ++draw) {
        ++seen[*space.sample(random)];
    }
    CHECK(seen.size() == 20);
    for (const auto& entry : seen) {
        CHECK(std::abs(entry.second - 1000) < 130);
    }
}

TEST_CASE("a constraint sees the sizes of every dataset") {
    const Definition definition = define({parameter("V", "[1,2,4]"), parameter("T", "[8,16,32]")}, {"N % (V*T) == 0"});
    const std::vector<Bindings> sizes{{{"N", std::int64_t{96}}}, {{"N", std::int64_t{48}}}};
    CHECK(Space(definition, std::span(sizes).first(1)).valid().value == 6);
    CHECK(Space(definition, sizes).valid().value == 3);
    CHECK_CONTAINS(refusal([&] { return Space(definition); }), "\"N\", which is neither a parameter nor a size");
}

TEST_CASE("spaces too large to list are counted exactly") {
    const auto digits = [](const Definition& definition) { return to_digits(Space(definition).valid()); };
    CHECK(digits(define(numbered(12, 10), {"P0 <= P1"})) == "550000000000");
    CHECK(digits(define(numbered(40, 10), repeat("P{0} <= P{1}", 39))) == "2054455634"); // 49 choose 9
    CHECK(digits(define(numbered(200, 2), {})) == "1606938044258990275541962092341162602522202993782792835301376");
    CHECK(digits(define(numbered(200, 2), repeat("not (P{0} and P{1})", 199))) ==
          "734544867157818093234908902110449296423351"); // Fibonacci number 202
    CHECK(digits(define(numbered(200, 2), {"sum([" + join(repeat("P{0}", 200), ",") + "]) <= 3"})) == "1333501");
    CHECK(digits(define(numbered(70, 2), {"any([" + join(repeat("P{0}", 70), ",") + "])"})) ==
          "1180591620717411303423");
    CHECK(digits(define(numbered(20, 10), {"max(" + join(repeat("P{0}", 20), ",") + ") < 4"})) == "1099511627776");
}

TEST_CASE("parameters declared far from their partners are still counted, and the first point is the first") {
    const Space space(define(numbered(30, 10), repeat("P{1} + 2 * P{0} == 9", 15, 15)));
    CHECK(to_digits(space.valid()) == "30517578125"); // 5^15
    Point first(30, 9);
    std::fill_n(first.begin(), 15, 0);
    CHECK(space.first() == first);
    Random random(2);
    CHECK(space.contains(*space.sample(random)));
}

TEST_CASE("a tangled space gets an estimate, and can be searched") {
    Texts constraints;
    for (int offset = 1; offset < 12; ++offset) {
        std::ranges::copy(repeat("P{0} != P{1}", 12 - offset, offset), std::back_inserter(constraints));
    }
    const Definition definition = define(numbered(12, 30), constraints);
    const Space space(definition);
    CHECK_FALSE(space.valid().exact);
    CHECK(static_cast<double>(space.valid().value) == doctest::Approx(4.1430e16).epsilon(0.05)); // 30! / 18!
    CHECK(space.first() == Point{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    Random random(3);
    std::vector<Point> points = walked(space, 200);
    CHECK(std::set(points.begin(), points.end()).size() == 200);
    points.push_back(*space.sample(random));
    for (const Point& point : points) {
        CHECK(meets(definition, space.config(point)));
    }
    CHECK(space.neighbours(points.back()).size() == 12 * 18);
}

TEST_CASE("a space too tangled to estimate is refused") {
    const std::string digits = join(repeat("P{0}", 30), ",");
    const Definition definition = define(numbered(30, 10), {"sorted([" + digits + "]) == [" + digits + "]"});
    CHECK_CONTAINS(refusal([&] { return Space(definition); }), "too tangled");
}

TEST_CASE("a division by zero drops the configuration with one warning, unless something guards it") {
    const Space space(abc({"a % (b//c) == 0"}));
    REQUIRE(space.warnings().size() == 1);
    CHECK_CONTAINS(space.warnings()[0], "\"a % (b//c) == 0\" divides by zero with a=1 b=1 c=2");
    for (const Texts& guarded : {Texts{"a % (b//c) == 0", "b >= c * a // a"}, {"b * a >= c * a and a % (b//c) == 0"}}) {
        CHECK(Space(abc(guarded)).warnings().empty());
        CHECK(Space(abc(guarded)).valid().value == space.valid().value);
    }
}

TEST_CASE("any other fault in a constraint is an error, unless something guards it") {
    CHECK_CONTAINS(refusal([] { return Space(abc({"[1, 1, 0][a]"})); }),
                   "\"[1, 1, 0][a]\" cannot be evaluated with a=3: the index 3 is outside");
    CHECK(Space(abc({"[1, 1, 0][a]", "a + c < 3 + c"})).valid().value == 20);
}

TEST_CASE("empty and trivial spaces") {
    const Space empty(abc({"a > 8"}));
    Random random(4);
    CHECK(empty.valid().value == 0);
    CHECK_FALSE(empty.first());
    CHECK_FALSE(empty.sample(random));
    CHECK(walked(empty).empty());
    CHECK(walked(Space(Definition{})) == std::vector<Point>{{}});
    CHECK(walked(Space(define({}, {"1 > 2"}))).empty());
}

TEST_CASE("a configuration is found only with exactly the declared names and values") {
    const Space space(define({parameter("a", "[1, 2]"), parameter("s", "['x', 'y']")}, {"s != 'y' or a == 2"}));
    const Scalar one = std::int64_t{1};
    CHECK(space.find({{"a", one}, {"s", "x"}}) == Point{0, 0});
    CHECK_FALSE(space.find({{"a", one}, {"s", "y"}}));
    CHECK_FALSE(space.find({{"a", one}, {"s", "z"}}));
    CHECK_FALSE(space.find({{"a", one}}));
    CHECK_FALSE(space.find({{"a", one}, {"s", "x"}, {"t", one}}));
}

TEST_CASE("the analysis says what each constraint removes and which one empties the space") {
    const std::vector<Effect> effects = analyse(abc({"a <= 2", "a <= 3", "a == 4", "b > 1"}));
    Texts rows;
    for (const Effect& effect : effects) {
        rows.push_back(fmt::format("{} {} {} {}", to_digits(*effect.removes_alone), to_digits(*effect.removes),
                                   to_digits(*effect.leaves), effect.empties()));
    }
    CHECK(rows == Texts{"60 60 40 false", "40 0 40 false", "80 40 0 true", "20 0 0 false"});
    CHECK(to_digits(*analyse(define(numbered(200, 2), {join(repeat("P{0}", 200), " or ")}))[0].removes) == "1");
}

} // namespace
} // namespace paretune::space
