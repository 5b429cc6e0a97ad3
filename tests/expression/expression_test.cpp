#include "tests/harness/fixtures.hpp"
#include "tuner/expression/expression.hpp"

namespace paretune::expression {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;
using testing::refusal;

const std::vector<std::string> names{"a", "KWG", "KWI", "mode", "i"};
const Bindings values{{"a", std::int64_t{7}}, {"KWG", std::int64_t{32}}, {"KWI", 0.5}, {"mode", "fast"}};

/// Each expected text is what Python prints.
void check_results(const Cases& cases) {
    for (const auto& entry : cases) {
        CAPTURE(entry.first);
        CHECK(to_text(Expression("str((" + entry.first + "))", names).evaluate(values)) == entry.second);
    }
}

void check_refusals(const Cases& cases) {
    for (const auto& entry : cases) {
        CHECK_CONTAINS(refusal([&] { Expression(entry.first, names).evaluate(values); }), entry.second);
    }
}

std::string times(std::string_view text, int count) {
    std::string repeated;
    for (; count > 0; --count) {
        repeated += text;
    }
    return repeated;
}

TEST_CASE("numbers follow Python") {
    check_results(
        {{"a / 2, 4 / 2, 2.0 == 2", "(3.5, 2.0, True)"},
         {"-a // 2, a // -2, -a % 3, a % -3", "(-4, -4, 2, -2)"},
         {"7.5 % -2, 1 // 0.1, -0.0 % 5, KWG % (3 / 2)", "(-0.5, 9.0, 0.0, 0.5)"},
         {"-2 ** 2, 2 ** 3 ** 2, 2 ** -1, (-2) ** 63", "(-4, 512, 0.5, -9223372036854775808)"},
         {"6 ^ 3, ~a, 1 << 4 + 1, -9 >> 1, 1 >> 99, 6 | 1 & 2", "(5, -8, 32, -5, 0, 6)"},
         {"True + True, True & False, -True", "(2, False, -1)"},
         {"2 ** 53 + 1 == 2.0 ** 53, 2 ** 53 + 1 > 2.0 ** 53", "(False, True)"},
         {"0xFF, 0b101, 0o17, 1_000, 1e3, .5, 5., 1e-7, 1e16", "(255, 5, 15, 1000, 1000.0, 0.5, 5.0, 1e-07, 1e+16)"}});
}

TEST_CASE("comparisons chain, and logic short-circuits and gives an operand") {
    check_results({{"1 < a < 8, 1 < a < 7, 1 != a != 1, (1 < a) < 2", "(True, False, True, True)"},
                   {"not a == 8, a & 2 == 2, 1 or 0 and 0", "(True, True, 1)"},
                   {"0 or 'x', a and KWI, [] or 3, not ''", "('x', 0.5, 3, True)"},
                   {"a == 7 or 1 / 0, 0 and 1 / 0, 9 < a < 1 / 0", "(True, 0, False)"},
                   {"1 if a > 9 else 2 if a > 5 else 1 / 0", "2"}});
}

TEST_CASE("sequences and strings") {
    check_results(
        {{"[1, 2] + list(range(32, 97, 32))", "[1, 2, 32, 64, 96]"},
         {"[2**i for i in range(6) if i != 2]", "[1, 2, 8, 16, 32]"},
         {"[a * b for a in range(a, 9) for b in (1, -1)] + [a]", "[7, -7, 8, -8, 7]"},
         {"[1, 2, 3][-1], [1, 2, 3][::-1], mode[1:3], (a,), [0] * 2", "(3, [3, 2, 1], 'as', (7,), [0, 0])"},
         {"a in (1, 7), a not in [7.0], a in {7}, 10**12 in range(0, 10**15, 5)", "(True, False, True, True)"},
         {"mode == \"fast\", 'as' in mode, mode == 1, '-O' + str(3)", "(True, True, False, '-O3')"},
         {"(1, 2) < (1, 3), [1] == (1,), len('größe')", "(True, False, 5)"}});
}

TEST_CASE("functions") {
    check_results(
        {{"min(3, 1.0, 1), max([1, a]), abs(-a), len(range(9, 0, -2))", "(1.0, 7, 7, 5)"},
         {"round(2.5), round(3.5), round(2.675, 2), round(250, -2)", "(2, 4, 2.67, 200)"},
         {"int(-2.7), int('12'), float(a), bool(0.0), pow(2, 10), pow(3, 99, 7)", "(-2, 12, 7.0, False, 1024, 6)"},
         {"sum([a, 1]), sum(k for k in range(4)), math.prod((2, a)), sorted([2, 1])", "(8, 6, 14, [1, 2])"},
         {"any(1 / k for k in (1, 0)), all([]), divmod(-a, 2), gcd(12, 18), lcm(4, 6)", "(True, True, (-4, 1), 6, 12)"},
         {"ceil_div(a, 2), ceil_div(-a, 2), round_up(a, 4), round_up(8, 4)", "(4, -3, 8, 8)"},
         {"sqrt(16), math.floor(-0.5), ceil(0.5), log2(KWG), log(8, 2), cos(pi)", "(4.0, -1, 1, 5.0, 3.0, -1.0)"}});
}

TEST_CASE("a variable shadows a function or a constant") {
    const std::vector<std::string> own{"pi", "max"};
    CHECK(Expression("pi + max + min(1, 2)", own).evaluate({{"pi", 1.0}, {"max", 2.0}}) == Scalar(4.0));
    CHECK_CONTAINS(refusal([&] { Expression("max(1, 2)", own); }), "is a variable here");
}

TEST_CASE("mistakes are refused with their column and a remedy") {
    check_refusals({{"a > 1 && a < 9", "column 7: \"&&\" is not Python; write \"and\""},
                    {"a || 1", "write \"or\""},
                    {"!a", "write \"not\""},
                    {"a ? 1 : 2", "A if CONDITION else B"},
                    {"a = 1", "\"==\""},
                    {"1.0f", "no suffix"},
                    {"010", "cannot start with 0"},
                    {"true", "write True"},
                    {"1 + KWGG", "column 5: unknown name \"KWGG\"; did you mean \"KWG\""},
                    {"sqrtf(2)", "did you mean \"sqrt\""},
                    {"abs(1, 2)", "at most 1 argument,"},
                    {"(a + 1", "not the end"},
                    {"", "expected a value"},
                    {"a 1", "expected an operator"},
                    {"'open", "no closing quote"},
                    {"[k for k in (1, 2)] + [k]", "unknown name \"k\""},
                    {"__import__('os')", "unknown function"}});
}

TEST_CASE("what Python would raise is an error that shows the values") {
    check_refusals({{"1 % (a - 7)", "\"1 % (a - 7)\" with a=7: division by zero"},
                    {"[1][5 // 0]", "division by zero"},
                    {"0 ** -1", "division by zero"},
                    {"mode < 1", "does not work on a string and an int"},
                    {"range(a / 2)", "divide with //"},
                    {"KWI ^ 2", "a power is written **"},
                    {"sqrt(-1)", "no finite value"},
                    {"min([])", "empty"},
                    {"[1, 2]", "a list where a number or a string is needed"},
                    {"i", "needs a value for \"i\""}});
    CHECK_CONTAINS(refusal([] { Expression("4", {}).evaluate_list({}); }), "where a list is needed");
}

TEST_CASE("integers, nesting, length and work have limits") {
    check_refusals({{"2 ** 63", "overflows"},
                    {"9 ** 9 ** 9", "overflows"},
                    {"1 << 63", "overflows"},
                    {"(-2) ** 63 // -1", "overflows"},
                    {"99999999999999999999", "overflows"},
                    {"int(1e30)", "does not fit"},
                    {"list(range(10**12))", "at most 1000000 elements"},
                    {"'x' * 10**12", "at most 1000000 elements"},
                    {"[0 for k in range(10**12) if 0]", "steps"},
                    {"[[0] * 10**6] * 10**6 == [[0] * 10**6] * 10**6", "steps"},
                    {times("(", 100'000), "nested more than"},
                    {times("-", 100'000) + "1", "nested more than"},
                    {times("1 if 0 else ", 10'000) + "1", "nested more than"},
                    {times("1+", 100'000) + "1", "too long"},
                    {"[1" + times(" for k in [1]", 10'000) + "]", "too long"},
                    {times("1 < (", 40) + "1" + times(") < 2", 40), "too long"}});
    CHECK(Expression(times("1+", 1500) + "1", {}).evaluate({}) == Scalar(std::int64_t{1501}));
}

TEST_CASE("the canonical text ignores spelling and keeps meaning") {
    const auto canonical = [](std::string_view text) { return Expression(text, names).canonical_text(); };
    CHECK(canonical("((a)+ 0x10*KWG) if mode==\"x\" else sqrt(a)") ==
          canonical("a+16*KWG if mode=='x' else math.sqrt(a)"));
    CHECK(canonical("(a + 1) * 2") != canonical("a + 1 * 2"));
    CHECK(canonical("a * 2") != canonical("a * 2.0"));
    CHECK(canonical("a") != canonical("'a'"));
    CHECK(Expression("[KWG * i for i in range(a)] * KWG", names).variables() == std::vector<std::string>{"a", "KWG"});
}

TEST_CASE("a table holds what each index gives alone") {
    for (const char* text :
         {"a", "i", "(i * a) % 13 - 6", "sin(i / 9) * KWI", "i // a if i % 3 else -i", "i > 4 and i < 9",
          "1.5 if i % 2 else 0", "a / i if i else 0.0", "[4, 5, 6][i % 3]", "(i > 0) ^ (i < 9)", "min(i, 3.5)",
          "2 ** (i % 5 - 2)", "i % 4 or 9", "mode if i else ''"}) {
        CAPTURE(text);
        const Expression formula(text, names);
        std::vector<Scalar> table(700);
        formula.tabulate(values, "i", -300, table);
        std::vector<Scalar> expected;
        Bindings all = values;
        for (std::int64_t index = -300; index < 400; ++index) {
            all["i"] = index;
            expected.push_back(formula.evaluate(all));
        }
        CHECK(table == expected);
    }
    std::vector<Scalar> table(600);
    const Expression formula("1 / (i - 600)", names);
    CHECK_NOTHROW(formula.tabulate(values, "i", 0, table));
    CHECK_CONTAINS(refusal([&] { formula.tabulate(values, "i", 300, table); }), "with i=600: division by zero");
}

} // namespace
} // namespace paretune::expression
