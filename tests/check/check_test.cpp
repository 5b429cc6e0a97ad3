#include "tests/user/user.hpp"

namespace paretune::testing {
namespace {

/// Runs `paretune check` on a small kernel program with `changes` merged in, where no OpenCL driver can be found.
Outcome check(std::string_view changes, Words options = {}) {
    Json program = Json::parse(R"({
        "source": "k.cl", "sizes": {"N": 96},
        "parameters": {"T": [8, 16, 32], "V": [1, 2, 4]},
        "buffers": {"y": {"type": "int", "count": "N", "fill": "i"}},
        "steps": [{"kernel": "k", "global": ["N // V"], "local": ["T"], "args": ["y"]}]})");
    program.merge_patch(Json::parse(changes));
    User user;
    user.environment = {"OCL_ICD_VENDORS=."};
    user.write("k.cl", "kernel void k(global int* y) { y[get_global_id(0)] += V; }");
    user.write("k.json", dump(program));
    options.insert(options.begin(), {"check", "k.json"});
    return user.run(options);
}

constexpr std::string_view divisible = R"({"constraints": ["N % (V*T) == 0"]})";

TEST_CASE("check counts the space and what each constraint removes") {
    const Outcome text = check(divisible);
    CHECK(text.status == 0);
    CHECK(text.err.empty());
    CHECK_CONTAINS(text.out, "6 of 9 configurations are valid");
    CHECK_CONTAINS(text.out, "3       6      3  N % (V*T) == 0");

    const Json json = Json::parse(check(divisible, {"--json", "--size", "N=48"}).out);
    CHECK(json["cartesian"] == 9);
    CHECK(json["valid"] == 3);
    CHECK(json["constraints"][0]["removes"] == 6);
    CHECK(json["default"] == Json{{"T", 8}, {"V", 1}});
}

TEST_CASE("a list holds the configurations and nothing else") {
    constexpr std::string_view flags = R"({"parameters": {"W": {"flag": ["", "-w -Werror"]}},
                                           "constraints": ["V * T == 8"]})";
    CHECK(check(flags, {"--list"}).out == "T=8 V=1 W=\"\"\nT=8 V=1 W=\"-w -Werror\"\n");
    CHECK(Json::parse(check(flags, {"--list", "--json"}).out) == Json::parse(R"({"cartesian": 18, "valid": 2,
        "configs": [{"T": 8, "V": 1, "W": ""}, {"T": 8, "V": 1, "W": "-w -Werror"}]})"));
}

TEST_CASE("a huge space keeps every digit of its count, and is not listed") {
    constexpr std::string_view huge = R"x({"parameters": {"A": "range(9999)", "B": "range(9999)", "C": "range(9999)",
                                                          "D": "range(9999)", "E": "range(9999)"}})x";
    CHECK_CONTAINS(check(huge, {"--json"}).out, "\"valid\":899550089991000449991,");
    const Outcome listed = check(huge, {"--list"});
    CHECK(listed.status == 2);
    CHECK(listed.out.empty());
    CHECK_CONTAINS(listed.err, "its limit is 100000000");
}

TEST_CASE("an empty space is described and refused") {
    const Outcome empty = check(R"({"constraints": ["T < 32", "V * T > 64", "V > 1"]})");
    CHECK(empty.status == 2);
    CHECK_CONTAINS(empty.out, "V * T > 64  <- empties the space");
    CHECK_CONTAINS(empty.err, "constraints[1]");
}

TEST_CASE("check warns of what a campaign would leave out") {
    const Outcome warned = check(R"({"constraints": ["T % (V - 4) < 99"]})");
    CHECK(warned.status == 0);
    CHECK_CONTAINS(warned.err, "divides by zero with T=8 V=4");
    CHECK_CONTAINS(warned.err, "1 of 6 valid configurations cannot be launched, such as T=32 V=2");
}

TEST_CASE("a default that cannot be launched, or a fill that fails, is refused") {
    const Outcome launch = check(R"({"default": {"T": 32, "V": 4}})");
    CHECK(launch.status == 2);
    CHECK_CONTAINS(launch.err, "the global size 24 is not a multiple of the local size 32");
    const Outcome fill = check(R"x({"buffers": {"y": {"fill": "1 // (i - 90)"}}})x");
    CHECK(fill.status == 2);
    CHECK_CONTAINS(fill.err, "k.json: buffers.y");
    CHECK_CONTAINS(fill.err, "i=90");
}

} // namespace
} // namespace paretune::testing
