#include "tests/learn/compiler.hpp"
#include "tests/user/user.hpp"

#include <algorithm>

namespace paretune::testing {
namespace {

Words operator+(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

/// It reports a time without taking it: the direct way wins below a mask of 20.
std::string write_crossover(const User& user, const std::string& masks) {
    user.write("model.sh", "case $1 in direct) t=$(($2 * $2));; fft) t=400;; *) t=1; [ $2 -lt 50 ] || exit 1;; esac\n"
                           "echo \"{\\\"time\\\": ${t}e-6}\"\n");
    return user.write("conv.json",
                      R"({"name": "conv", "run": ["sh", "model.sh", "{METHOD}", "{mask}"], "verify": false, )" + masks +
                          "}");
}

/// Checks that the header of `arguments` picks what `learn` does, given a C initialiser for each point's inputs.
void check_agreement(const User& user, const Words& arguments, const Words& inputs) {
    const Json selector = user.json(Words{"learn", "--list", "--folds", "2"} + arguments)["selectors"][0];
    REQUIRE(user.run(Words{"export", "--format", "header", "--prefix", "p", "-o", "p.h"} + arguments).status == 0);
    std::string source = "#include \"p.h\"\n#include <stdio.h>\nint main(void) {\nstatic p_inputs in;\n";
    std::string expected;
    for (const Json& pick : selector["picks"]) {
        for (const std::string& name : inputs) {
            source += fmt::format("in.{} = {}; ", name, dump(pick["inputs"].at(name)));
        }
        source += fmt::format("puts(p_select({}, &in)->name);\n", dump(selector["device"]));
        expected += pick["name"].get<std::string>() + "\n";
    }
    CHECK(selector["picks"].size() == selector["points"]);
    CHECK(run_in_both_languages(user, source + "return 0;\n}\n") == expected);
}

TEST_CASE("active learning finds a crossover by size from an empty store, and shuns what fails") {
    const User user;
    const std::string program =
        write_crossover(user, R"("sizes": {"mask": 9}, "parameters": {"METHOD": ["fft", "direct", "brittle"]})");
    CHECK(user.run({"learn", program}).status == 1);
    const Json account =
        user.json({"learn", program, "--active", "4", "--range", "mask=3..63", "--list", "-o", "page.html"});
    CHECK(account["measured"].size() == 4);
    CHECK_CONTAINS(dump(account["warnings"]), "METHOD=brittle");
    for (const Json& pick : account["selectors"][0]["picks"]) {
        CHECK((pick["inputs"]["mask"] == 20 || pick["name"] == (pick["inputs"]["mask"] < 20 ? "direct" : "fft")));
    }
    CHECK_CONTAINS(read_file(user.path() / "page.html", 1 << 24), "Time lost against size");
    check_agreement(user, {program}, {"mask"});

    CHECK_CONTAINS(user.run({"learn", program, "--size", "mask=3"}).err, "one set of inputs");
    for (const Words& mistake : std::vector<Words>{{"--active", "1", "--range", "masc=1..9"},
                                                   {"--active", "1", "--range", "mask=9..1"},
                                                   {"--range", "mask=1..9"},
                                                   {"--model", "forest"},
                                                   {"--depth", "99"},
                                                   {"--folds", "1"},
                                                   {"--feature", "nope"}}) {
        CHECK(user.run(Words{"learn", program} + mistake).status == 2);
    }
}

TEST_CASE("a parameter can be a feature") {
    const User user;
    const std::string program =
        write_crossover(user, R"("parameters": {"METHOD": ["fft", "direct"], "mask": [4, 8, 16, 32, 64]})");
    user.json({"tune", program, "--strategy", "exhaustive"});
    const Json selector = user.json({"learn", program, "--feature", "mask", "--list"})["selectors"][0];
    CHECK(selector["picks"].size() == 5);
    for (const Json& pick : selector["picks"]) {
        CHECK(pick["config"] == Json{{"METHOD", pick["inputs"]["mask"] < 20 ? "direct" : "fft"}});
    }
    check_agreement(user, {program, "--choose", "METHOD"}, {"mask"});
}

TEST_CASE("pictures of one size are told apart by their content") {
    const User user;
    user.write("dark.pgm", "P5 2 1 255 \1\3");
    user.write("bright.pgm", "P5 2 1 255 xz");
    user.write("model.sh", "if grep -q x $2; then t=$1; else t=$((4 - $1)); fi; echo \"{\\\"time\\\": ${t}e-3}\"\n");
    const std::string program = user.write(
        "p.json",
        R"({"parameters": {"device": [1, 3]}, "run": ["sh", "model.sh", "{device}", "{dataset}"], "verify": false})");
    for (const char* picture : {"dark.pgm", "bright.pgm"}) {
        user.json({"tune", program, "--dataset", picture});
    }
    const Json selector =
        user.json({"learn", program, "--dataset", "dark.pgm", "--dataset", "bright.pgm", "--list"})["selectors"][0];
    CHECK(selector["features"] == Json{"dataset_mean"});
    for (const Json& pick : selector["picks"]) {
        CHECK(pick["inputs"]["dataset_mean"] == (pick["config"]["device"] == 1 ? 121 : 2));
    }
}

TEST_CASE("the example application runs the kernel that the header picks") {
    const User user;
    copy(source_folder() / "examples/row_sums", user.path());
    const Json tuned = user.json({"tune", ".", "--size", "rows=8", "--size", "columns=64", "--budget", "3"});
    REQUIRE(user.run({"export", ".", "--format", "header", "-o", "row_sums.h"}).status == 0);
    shell(user, std::string(strict_c) + " app.c -o app -lOpenCL");
    const Json& best = tuned["best"]["config"];
    const std::string run = "POCL_CACHE_DIR=$PWD/cache ./app row_sums.cl ";
    const std::string printed = shell(user, run + "7 64");
    CHECK_CONTAINS(printed, fmt::format("TEAM={} VEC={} on", dump(best["TEAM"]), dump(best["VEC"])));
    CHECK_CONTAINS(printed, "add up to 1344");
    CHECK_CONTAINS(shell(user, run + "7 9"), "add up to 189");
}

TEST_CASE("a table is learned from, tested on another, and asked what to measure") {
    const User user;
    user.write("a.csv", "n,cpu_ms,gpu_ms\n1,1,9\n2,2,9\n4,4,9\n32,32,9\n64,64,9\n128,128,9\n");
    user.write("b.csv", "gpu_ms,cpu_ms,n\n9,3,3\n9,50,50\n2,1,100\n");
    const Json selector = user.json({"learn", "a.csv", "--test", "b.csv", "--active", "1"})["selectors"][0];
    CHECK(selector["held_out"]["accuracy"] == 1);
    CHECK(selector["fixed"]["time_lost"].get<double>() == doctest::Approx(54.0 / 34 - 1));
    CHECK(selector["tests"][0]["time_lost"].get<double>() == doctest::Approx(1.0 / 13));
    CHECK((selector["suggested"][0]["n"] > 4 && selector["suggested"][0]["n"] < 32));
}

TEST_CASE("the Mali-T628's measurements give a small selector that loses little" * needs_shared_data()) {
    const User user;
    const Words arguments{(shared_data() / "paper/hog_t628.csv").string(), "--choose", "cpu", "--choose", "gpu_copy"};
    const Json selector = user.json(Words{"learn"} + arguments)["selectors"][0];
    CHECK(selector["points"] == 460);
    CHECK(selector["numbers"] <= 10);
    CHECK(selector["held_out"]["time_lost"] <= 0.012);
    CHECK(selector["fixed"]["time_lost"].get<double>() == doctest::Approx(0.1325).epsilon(1e-4));
    check_agreement(user, arguments, selector["features"].get<Words>());

    shell(user, fmt::format("for set in 1 0; do awk -F, -v set=$set 'NR == 1 || $22 == set' '{}' >$set.csv; done",
                            arguments[0]));
    const Json small =
        user.json({"learn", "1.csv", "--test", "0.csv", "--choose", "cpu", "--choose", "gpu_copy"})["selectors"][0];
    CHECK(small["points"] == 20);
    CHECK(small["tests"][0]["points"] == 440);
    CHECK(small["tests"][0]["accuracy"] >= 0.95);
}

} // namespace
} // namespace paretune::testing
