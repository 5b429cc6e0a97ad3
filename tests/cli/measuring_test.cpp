// Configurations and drivers that misbehave, and outputs that are not right.

#include "tests/cli/author.hpp"

namespace paretune::testing {
namespace {

std::string reason(const Json& result) {
    return result.value("reason", "");
}

TEST_CASE("a crash does not end the campaign, nor does a hang, and neither is retried on resume") {
    const Author author("y[i] = i;"
                        "if (p == 1) *(volatile global int*)(size_t)(8 * p) = 1;"
                        "while (p == 2) ((volatile global float*)y)[i] = i;");
    // With a second objective no run is cut short, so the hang meets its deadline.
    const Words options{"--timeout", "700ms", "--minimize", "time", "--minimize", "max_error"};
    CHECK(author.sweep(options)["failures"] == Json{{"crashed", 1}, {"timeout", 1}});
    CHECK(author.statuses() == "ok crashed timeout ok");
    CHECK_CONTAINS(reason(author.results()[1]), "SIGSEGV");
    CHECK_CONTAINS(reason(author.results()[2]), "the run took over 0.7 s; --timeout allows more");

    author.forget_log();
    CHECK(author.sweep(options)["reused"] == 4);
    CHECK(author.logged("launch 1") + author.logged("launch 2") == 0);
}

TEST_CASE("a build that never ends is a timeout, and a refused option a failed build") {
    const Author author("y[i] = i;", R"({"parameters": {"P": [0], "F": {"flag": ["", "-DSTALL", "-cl-no", "-w"]}}})");
    const Json tuned = author.sweep({"--build-timeout", "10s"});
    CHECK(tuned["measured"] == 4);
    CHECK(tuned["failures"] == Json{{"build_failed", 1}, {"timeout", 1}});
    const std::string table = author.attempt("results").out;
    CHECK_CONTAINS(table, "the build took over 10 s; --build-timeout allows more");
    // Once as the configuration, and once in the driver's own words.
    CHECK(table.find("-cl-no") < table.rfind("-cl-no"));
    CHECK(author.sweep({"--build-timeout", "10s"})["measured"] == 0);
}

TEST_CASE("a decaying driver gets no configuration blamed") {
    Author author("y[i] = i;", R"x({"parameters": {"P": "range(12)"}})x");
    author.environment.emplace_back("DRIVER_DECAYS_AT=50");
    const Json tuned = author.sweep();
    CHECK(author.logged("decayed") > 0);
    CHECK(tuned["measured"] == 12);
    CHECK(tuned["failures"].empty());
    CHECK(tuned["confirmed"] == true);
}

TEST_CASE("losers do not eat the budget") {
    const Author author("float v = i; for (long n = p == 2 ? 1L << 40 : 1; n > 0; --n) v = sqrt(v * v); y[i] = v;");
    CHECK(author.sweep({"--workers", "1"})["failures"] == Json{{"cut_short", 1}});
    const Json loser = author.results()[2];
    CHECK(loser["stopped_early"] == true);
    CHECK_CONTAINS(reason(loser), "cut short");
    // Only a machine that was seen to be disturbed earns it a second look.
    CHECK(author.logged("launch 2") == (loser["stage"] == "search" ? 1 : 2));
    CHECK_CONTAINS(author.attempt("best").out, "cut short 1, far slower than the best");
}

TEST_CASE("noise does not pick the winner") {
    // The first pair runs the very same code, and the others differ in an argument that is never read.
    const Author same("y[i] = i;", R"({"parameters": {"P": [0], "IDLE": [1, 2, 3]}})");
    const Json tie = same.sweep();
    CHECK(tie["best"]["config"]["IDLE"] == 1);
    CHECK(tie["speedup"]["ratio"] == 1);
    CHECK(tie["tied"].size() == 2);
    CHECK_CONTAINS(same.attempt("best").out, "none: a tie with the default");

    const Author author("y[i] = sin((float)i);");
    int claims = 0;
    for (int campaign = 0; campaign < 4; ++campaign) {
        const Json tuned = author.sweep({"--size", "N=16384", "--store", fmt::format("{}.db", campaign)});
        claims += tuned["speedup"]["low"] > 1 ? 1 : 0;
    }
    // At one false claim in twenty, three in four come up once in 2000 runs of this test.
    CHECK(claims < 3);
}

TEST_CASE("an impossible time does not win, and the summary tells who does") {
    Author author("y[i] = i;", R"x({"parameters": {"P": "range(6)"}, "metrics": {"rate": "N / time"}})x");
    author.environment.emplace_back("DRIVER_TIMES=4000000 0 -1 1000000 1000000 10000000");
    const Outcome tuned = author.attempt("tune");
    CHECK(tuned.status == 0);
    CHECK(author.statuses() == "ok launch_failed launch_failed ok ok ok");
    for (const char* part :
         {"6 measured, 0 reused", "best      P=3  (verified)",
          "1.00 ms median, 1.00 ms min, 1.00 ms expected, 0.0% var", "with transfers", "rate 6.4e+04",
          "4.00x the default's speed (95% interval 4.00 to 4.00", "tied      P=4", "options   -DP=3\n",
          "2 launch_failed, such as P=1: the driver reports an impossible time", "Next: paretune results k.json"}) {
        CHECK_CONTAINS(tuned.out, part);
    }
    const std::vector<Json> rows = author.results();
    CHECK(rows[3]["stage"] == "confirmation");
    CHECK(rows[3]["samples"].size() >= 3);
    CHECK(rows[3]["metrics"]["build_time"] > 0);
    CHECK(rows[3]["metrics"]["time_with_transfers"] > rows[3]["metrics"]["time"]);
    CHECK(rows[5]["stopped_early"] == true);
}

TEST_CASE("when the reference is the wrong one the message points at it, and a corrected default mends that") {
    Author author("y[i] = p == 0 ? i + 1 : i;");
    const Json doubted = author.sweep();
    CHECK(author.statuses() == "ok wrong wrong wrong");
    CHECK_CONTAINS(dump(doubted["warnings"]), "the reference may be what is wrong: 3 configurations agree");

    author.change(R"({"default": {"P": 1}})");
    const Json mended = author.sweep();
    CHECK(author.statuses() == "wrong ok ok ok");
    CHECK(mended["default"]["config"]["P"] == 1);
    CHECK(mended["warnings"].empty());
}

TEST_CASE("a stated default that fails is not replaced in silence") {
    const Author author("y[i] = undeclared;", R"({"default": {"P": 1}})");
    const Outcome tuned = author.attempt("tune");
    CHECK(tuned.status == 1);
    CHECK_CONTAINS(tuned.err, "the default configuration (P=1) gives no output");
    CHECK_CONTAINS(tuned.err, "k.cl:4:8: use of undeclared identifier");
}

TEST_CASE("nothing is verified on one size only") {
    const Author author("if (p != 1 || i < count / 16 * 16) y[i] *= 2;", R"({
        "sizes": null, "parameters": {"P": [0, 1]}, "buffers": {"y": {"count": "count", "fill": "dataset"}},
        "steps": [{"kernel": "k", "global": ["count"], "local": [2], "args": ["y", {"int": "P"}]}]})");
    author.write("64.raw", std::string(64 * sizeof(float), '?'));
    author.write("70.raw", std::string(70 * sizeof(float), '?'));
    const Words both{"--dataset", "64.raw", "--dataset", "70.raw"};
    const Json tuned = author.sweep(both);
    CHECK(tuned["best"]["config"]["P"] == 0);
    CHECK(tuned["failures"] == Json{{"wrong", 1}});
    CHECK(author.statuses({"--dataset", "64.raw"}) == "ok ok");
    CHECK(author.statuses({"--dataset", "70.raw"}) == "ok wrong");
    CHECK(author.ask("best", both)["failures"] == Json{{"wrong", 1}});
    CHECK(author.ask("best", {"--dataset", "64.raw"})["failures"].empty());
}

TEST_CASE("leftovers, NaN and stray writes do not pass verification, at any tolerance") {
    const Author author("if (p != 1) y[i] = p == 2 && i == 9 ? NAN : i;"
                        "if (p == 3 && i == 63) y[i + 1] = 0;"
                        "if (p == 4 && i == 0) y[i - 1] = 0;",
                        R"x({"parameters": {"P": "range(6)"}, "verify": {"rtol": 1e30, "atol": 1e30}})x");
    author.sweep();
    CHECK(author.statuses() == "ok wrong wrong wrong wrong ok");
    const std::vector<Json> rows = author.results();
    CHECK_CONTAINS(reason(rows[1]), "y[0] is unwritten, but should be 0; 64 of 64");
    CHECK_CONTAINS(reason(rows[2]), "y[9] is nan, but should be 9; 1 of 64");
    CHECK_CONTAINS(reason(rows[3]), "past the end of y, at y[64]");
    CHECK_CONTAINS(reason(rows[4]), "before the start of y");
}

TEST_CASE("repeats do not change the input") {
    // Any run that does not see the original, verified or not, crashes.
    const Author author("if (y[i] != i + 1) *(volatile global int*)(size_t)(8 + p) = 1; y[i] *= 2;",
                        R"({"buffers": {"y": {"fill": "i + 1"}}})");
    author.sweep();
    CHECK(author.statuses() == "ok ok ok ok");
    CHECK(author.logged("launch 0") >= 4);
}

TEST_CASE("fast but useless is not recommended, and --require picks from the front") {
    Author author("y[i] = p == 1 ? 0.44f : p == 2 ? 0.04f : p == 3 ? 0.5f : 0;", R"({"verify": {"atol": 1}})");
    author.environment.emplace_back("DRIVER_TIMES=4000000 1000000 2000000 3000000");
    CHECK(author.sweep({"--require", "max_error < 0.05"})["best"]["config"]["P"] == 2);

    Words goal{"--minimize", "time", "--minimize", "max_error"};
    const auto front = [&] {
        const Json best = author.ask("best", goal);
        std::vector<int> values;
        for (const Json& point : best["front"]) {
            values.push_back(point["config"]["P"]);
        }
        return values;
    };
    CHECK(front() == std::vector{1, 2, 0});
    CHECK_CONTAINS(author.attempt("best", goal).out, "Pareto front");
    goal.insert(goal.end(), {"--require", "max_error < 0.05"});
    CHECK(front() == std::vector{2, 0});
    CHECK(author.results({"--require", "max_error < 0.05"}).size() == 2);

    const Outcome none = author.attempt("best", {"--require", "time < 1e-9", "--json"});
    CHECK(none.status == 1);
    CHECK(none.json()["best"].is_null());
    CHECK_CONTAINS(none.err, "no configuration meets the requirement \"time < 1e-9\"");
}

TEST_CASE("awkward sizes are skipped with the reason and the remedy, and a constraint sees the size") {
    const Author author("y[i] = i;", R"({
        "sizes": {"N": 500}, "parameters": {"P": [16, 10, 7, 65536]}, "constraints": ["N % P != 3"],
        "buffers": {"y": {"count": 65536, "fill": 0}},
        "steps": [{"kernel": "k", "global": ["N if P < N else P"], "local": ["P"], "args": ["y", {"int": 0}]}]})");
    const Json tuned = author.sweep();
    CHECK(tuned["best"]["config"]["P"] == 10);
    CHECK_CONTAINS(dump(tuned["warnings"]), "the default failed");
    CHECK(author.statuses() == "ok launch_failed launch_failed");
    CHECK_CONTAINS(reason(author.results()[1]), "the global size 500 is not a multiple of the local size 16");
    CHECK_CONTAINS(reason(author.results()[1]), "round_up");
    CHECK_CONTAINS(reason(author.results()[2]), "over the device's limit");
}

TEST_CASE("several steps with offsets are checked against reference steps, or against a file") {
    Author author("", R"x({"parameters": {"P": [0, 1, 2]}, "steps": [
        {"kernel": "k", "global": [32], "args": ["y", {"int": 0}]},
        {"kernel": "k", "global": [32], "offset": ["32 - (P == 2)"], "args": ["y", {"int": "P == 0"}]}],
        "verify": {"steps": [{"kernel": "plain", "global": ["N"], "args": ["y"]}]}})x");
    author.set_body("y[i] = i + p;", "kernel void plain(global float* y) { y[get_global_id(0)] = get_global_id(0); }");
    CHECK(author.sweep()["best"]["config"]["P"] == 1);
    CHECK(author.statuses() == "wrong ok wrong");

    std::vector<float> expected(64);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        expected[i] = static_cast<float>(i < 32 ? i : i + 1);
    }
    author.write("y.raw", {reinterpret_cast<const char*>(expected.data()), expected.size() * sizeof(float)});
    author.change(R"({"verify": {"steps": null, "expected": {"y": "y.raw"}}})");
    author.sweep();
    CHECK(author.statuses() == "ok wrong wrong");
}

TEST_CASE("the model does not break when the first twenty fail and all other times are equal") {
    Author author("y[i] = i;", R"x({"parameters": {"P": "range(32)"},
        "steps": [{"kernel": "k", "global": ["N * (P >= 20)"], "args": ["y", {"int": "P % 1"}]}]})x");
    const Json tuned = author.ask("tune", {"--budget", "30"});
    CHECK(tuned["measured"] == 30);
    CHECK(tuned["best"]["config"]["P"] >= 20);
}

TEST_CASE("a huge space is counted and searched without listing") {
    Author author("y[i] = i;", R"x({"parameters": {"P": "range(10)"}, "constraints": ["P <= Q1"]})x");
    for (int n = 1; n < 12; ++n) {
        author.change(fmt::format(R"x({{"parameters": {{"Q{}": "range(10)"}}}})x", n));
    }
    CHECK(author.ask("check")["valid"] == 550'000'000'000);
    CHECK(author.ask("tune", {"--budget", "12"})["measured"] == 12);
    const Json further = author.ask("tune", {"--budget", "20", "--strategy", "random", "--seed", "3"});
    CHECK(further["measured"] == 8);
    CHECK(further["ending"] == "budget spent");
    CHECK(author.ask("tune", {"--time", "1s", "--strategy", "random"})["ending"] == "time spent");
}

constexpr std::string_view awkward_header = R"(
#ifndef AWKWARD_H
#define AWKWARD_H
typedef float real;
typedef struct Pair { real low, high; } Pair;
enum Side { LOW, HIGH = P + 1 };
constant real table[] = {P, 2 * P}, spare = 1;
#define PASTE2(a, b) a##b
#define PASTE(a, b) PASTE2(a, b)
static inline real get0(Pair pair) { return pair.high - pair.low - table[0]; }
static inline real get1(Pair pair) { return table[1] - 2 * P + pair.high - HIGH + spare - pair.low; }
#endif
)";

TEST_CASE("joint compilation gives the same statuses as building alone") {
    Author author("", R"x({"parameters": {"P": "range(7)", "ONE_0": [1]}, "options": "-DUNIT=FACTOR",
                           "macros": {"ODD": "P % 2", "FACTOR": 1}})x");
    author.write("awkward.h", awkward_header);
    const std::string_view body = "y[i] = UNIT * PASTE(ONE_, 0) * PASTE(get, ODD)((Pair){P == 4, i + P}) + BIAS;";
    std::string before = "#include \"awkward.h\"\n#include \"awkward.h\"\n"
                         "#if P == 2\n#error two is too few\n#endif\n"
                         "#if P != 5\n#define BIAS 0\n#endif\n";
    std::string expected = "ok ok build_failed ok wrong build_failed ok";
    SUBCASE("in one program") {}
    SUBCASE("where a declared name is tested by the preprocessor") {
        // Renaming `real` by a macro would take the other branch.
        before += "#if P == 6 && !defined(real)\n#error six\n#endif\n";
        expected = "ok ok build_failed ok wrong build_failed build_failed";
    }
    author.set_body(body, before);
    author.sweep();
    CHECK(author.statuses() == expected);
    CHECK_CONTAINS(reason(author.results()[2]), "k.cl:4:2: two is too few");
    CHECK(reason(author.results()[5]).find("variant") == std::string::npos);
}

} // namespace
} // namespace paretune::testing
