// A new user's first steps, and first mistakes.

#include "tests/cli/author.hpp"
#include "tests/harness/pocl.hpp"

namespace paretune::testing {
namespace {

/// The message for bad input.
std::string refused(const Outcome& outcome) {
    CHECK_MESSAGE(outcome.status == 2, outcome.err);
    CHECK(outcome.out.empty());
    return outcome.err;
}

constexpr std::string_view saxpy = R"(
#ifndef ITEMS
#define ITEMS 1
#endif
kernel void saxpy(global float* y, global const float* x, float a, int n) {
    for (int i = get_global_id(0) * ITEMS, end = min(n, i + ITEMS); i < end; ++i) y[i] += a * x[i];
})";

TEST_CASE("a misspelt command or option is bad input, with a suggestion") {
    const User user;
    CHECK_CONTAINS(refused(user.run({"tnue"})), "did you mean \"tune\"?");
    CHECK_CONTAINS(refused(user.run({"tune", "histogram", "--budgit", "5"})), "did you mean \"--budget\"?");
}

TEST_CASE("a typo does not show up hours later") {
    Author author;
    author.write("notes.txt", "These are notes, and must not be taken for a store.");
    const std::vector<std::pair<Words, std::string>> mistakes{
        {{"--store", "k.cl/s.db"}, "k.cl/s.db: cannot reach the store"},
        {{"--store", "notes.txt"}, "notes.txt: cannot write the store"},
        {{"--store", "."}, "name another with --store"},
        {{"--strategy", "randon"}, "did you mean \"random\"?"},
        {{"--minimize", "tme"}, "did you mean \"time\"?"},
        {{"--require", "max_eror < 1"}, "did you mean \"max_error\"?"},
        {{"--size", "n=4"}, "has no size \"n\""},
        {{"--budget", "0"}, "from 1 up"},
        {{"--time", "soon"}, "not a duration"},
        {{"--device", "no such thing"}, "no device matches"}};
    for (const auto& [options, message] : mistakes) {
        CHECK_CONTAINS(refused(author.attempt("tune", options)), message);
    }
    CHECK_CONTAINS(refused(author.attempt("run", {"--set", "P=9"})), "does not declare that value");
    CHECK_CONTAINS(refused(author.attempt("run", {"--set", "Q=1"})), "has no such parameter");
    CHECK_CONTAINS(refused(author.attempt("run", {"--replay", "abc"})), "holds no such result");

    author.change(R"x({"buffers": {"y": {"fill": "1 // (i - 60)"}}})x");
    CHECK_CONTAINS(refused(author.attempt("tune")), "k.json: buffers.y");
    author.change(R"({"buffers": {"y": {"fill": null}}, "constraints": ["P < M"]})");
    CHECK_CONTAINS(refused(author.attempt("tune")), "k.json: constraints[0]");
    author.change(R"({"constraints": ["[1, 2][P] > 0"]})");
    CHECK_CONTAINS(refused(author.attempt("tune")), "k.json: the constraint");
    author.change(R"({"constraints": null, "constrains": []})");
    CHECK_CONTAINS(refused(author.attempt("tune")), "did you mean \"constraints\"?");
    CHECK(author.logged("build") == 0);
}

TEST_CASE("devices and list show what there is, and with no driver the message says what to install") {
    User user;
    const Json devices = user.json({"devices"});
    REQUIRE(!devices.empty());
    CHECK_CONTAINS(user.run({"devices"}).out, devices[0]["device"].get<std::string>());
    CHECK_CONTAINS(user.run({"list"}).out, "histogram");

    user.environment = {"OCL_ICD_VENDORS=" + user.path().string()};
    for (const Words& command : {Words{"devices"}, Words{"tune", "histogram", "--dataset", "small"}}) {
        const Outcome outcome = user.run(command);
        CHECK(outcome.status == 1);
        CHECK_CONTAINS(outcome.err, "apt install pocl-opencl-icd");
    }
    CHECK(user.json({"results", "histogram"}).empty());
    const Outcome best = user.run({"best", "histogram", "--json"});
    CHECK(best.status == 1);
    CHECK(best.json()["best"].is_null());
    CHECK_CONTAINS(best.err, "run `paretune tune histogram`");
}

TEST_CASE("one device under two names is one device, and its drivers are kept apart" * needs_pocl()) {
    Author author("y[i] = i;", R"({"parameters": {"P": [0]}})");
    author.sweep();
    author.environment.emplace_back("POCL_DEVICES=basic");
    CHECK(author.sweep()["reused"] == 0);
    const std::vector<Json> rows = author.results({"--device", "0"});
    REQUIRE(rows.size() == 2);
    CHECK(rows[0]["device"] == rows[1]["device"]);
    CHECK(rows[0]["platform"]["reported_name"] != rows[1]["platform"]["reported_name"]);
}

TEST_CASE("what init writes can be tuned") {
    const User user;
    user.write("saxpy.cl", saxpy);
    CHECK(user.run({"init", "saxpy.cl"}).status == 0);
    CHECK(user.json({"tune", "saxpy.json", "--budget", "3"})["best"]["verified"] == true);
}

TEST_CASE("the example in the manual can be tuned") {
    const std::string page = read_file(source_folder() / "docs/programs.md", 1 << 20);
    const std::size_t start = page.find('{', page.find("```json"));
    const User user;
    user.write("saxpy.json", page.substr(start, page.find("```", start) - start));
    user.write("saxpy.cl", saxpy);
    const Json tuned = user.json({"tune", "saxpy.json", "--budget", "4"});
    CHECK(tuned["failures"].size() == tuned["failures"].count("cut_short"));
    CHECK(tuned["default"]["config"] == Json{{"WG", 64}, {"ITEMS", 1}, {"MATH", ""}});
    CHECK(tuned["best"]["metrics"]["gb_per_s"] > 0);
    CHECK(tuned["speedup"]["low"] <= tuned["speedup"]["ratio"]);
    CHECK(user.json({"best", "saxpy.json"})["best"] == tuned["best"]);
}

TEST_CASE("hog and histogram are tuned on a real photograph" * needs_shared_data()) {
    const User user;
    for (const char* program : {"histogram", "hog"}) {
        const Json tuned = user.json({"tune", program, "--dataset", shared_data() / "office/day.jpg", "--budget", "4"});
        CHECK(tuned["best"]["verified"] == true);
        CHECK(tuned["confirmed"] == true);
        CHECK(tuned["failures"].size() == tuned["failures"].count("cut_short"));
        CHECK(user.json({"best", program})["inputs"][0]["dataset"] == "day.jpg");
    }
}

} // namespace
} // namespace paretune::testing
