#include "support/json.hpp"
#include "support/random.hpp"
#include "tests/program/example.hpp"
#include "tuner/program/file_keys.hpp"

#include <fstream>

using namespace paretune;
using namespace paretune::program;
using namespace paretune::testing;
using namespace std::string_literals;

TEST_CASE("a program keeps the declared order, and loads from its folder") {
    Example example;
    example.add(R"("maximize": "gb_per_s", "require": "max_error < 0.1")").load();
    const Program program = load(example.path().string());
    REQUIRE(program.space.parameters.size() == 3);
    CHECK(program.space.parameters[0].name == "WG");
    CHECK(program.space.parameters[1].values.back() == Scalar(64));
    CHECK(program.space.parameters[2].is_flag);
    CHECK(program.objectives == std::vector<Objective>{{"gb_per_s", true}, {"time", false}});
    CHECK(program.requirements.at(0).text() == "max_error < 0.1");
    CHECK(to_text(program.stated_default) == "ITEMS=1 WG=64");
}

TEST_CASE("four keys make a program, and no parameters a space of one") {
    const Folder folder;
    folder.write("k.cl", "kernel void k(global int* a) {}");
    const Program program = load(folder
                                     .write("tiny.json", R"({"source": "k.cl", "parameters": {},
        "buffers": {"a": {"type": "int", "count": 1}}, "steps": [{"kernel": "k", "global": 1, "args": ["a"]}]})")
                                     .string());
    CHECK(program.name == "tiny");
    CHECK(program.objectives == std::vector<Objective>{{"time"}});
    const std::vector<Workload> workloads = bind_workloads(program, {}, {});
    const space::Space space = make_space(program, workloads);
    CHECK(space.valid().value == 1);
    CHECK(default_point(program, workloads, space).empty());
}

TEST_CASE("each mistake is refused with its place and a remedy") {
    struct Mistake {
        const char *old, *replacement, *place, *remedy;
    };
    const std::vector<Mistake> mistakes = {
        {R"("constraints")", R"("constraint")", "constraint", R"(did you mean "constraints"?)"},
        {R"("local")", R"("lcoal")", "steps[0].lcoal", R"(did you mean "local"?)"},
        {R"("rtol")", R"("rtoll")", "verify.rtoll", R"(did you mean "rtol"?)"},
        {R"("flag")", R"("flags")", "parameters.MATH.flags", R"(did you mean "flag"?)"},
        {"WG * ITEMS", "WG * ITEM", "constraints[0]", R"(did you mean "ITEMS"?)"},
        {"WG * ITEMS", "time", "constraints[0]", "is a metric"},
        {R"("float", "count")", R"("flaot", "count")", "buffers.x.type", R"(did you mean "float"?)"},
        {R"("count": "n", )", "", "buffers.x", R"("count" is missing)"},
        {R"("count": "n")", R"("count": 0)", "buffers.x.count", "at least 1"},
        {R"("random")", R"("randon")", "buffers.x.fill", R"(did you mean "random"?)"},
        {R"("random")", R"("i * WG")", "buffers.x.fill", "is a parameter"},
        {R"("random")", R"("x.npy")", "buffers.x.fill", "check the path"},
        {R"("random")", "1e39", "buffers.x.fill", "does not fit the type float"},
        {R"("random")", R"({"random": {"low": 3}})", "buffers.x.fill.random", "not including, high"},
        {"true", R"("yes")", "buffers.y.output", "true or false"},
        {R"("kernel": "saxpy")", R"("kernel": "sapxy")", "steps[0].kernel", R"(did you mean "saxpy"?)"},
        {R"(["y", "x")", R"(["y", "xx")", "steps[0].args[1]", R"(did you mean "x"?)"},
        {R"(["y", "x")", R"(["y")", "steps[0].args", "saxpy(global float* y, global const float* x, float a, int n)"},
        {R"({"float": 2.5})", "2.5", "steps[0].args[2]", R"({"float": 2.5})"},
        {R"({"float": 2.5})", R"({"double": 2.5})", "steps[0].args[2]", R"(pass {"float": VALUE})"},
        {R"({"float": 2.5})", R"("x")", "steps[0].args[2]", R"(pass {"float": VALUE})"},
        {R"({"float": 2.5})", R"({"float2": [1]})", "steps[0].args[2].float2", "takes 2"},
        {R"({"int": "n"})", R"("n")", "steps[0].args[3]", R"({"int": "n"})"},
        {R"({"int": "n"})", R"({"int": 3000000000})", "steps[0].args[3].int", "does not fit"},
        {R"(["WG"])", R"(["WG", 1])", "steps[0].local", "the same number"},
        {R"("WG": 64)", R"("WG": 48)", "default.WG", "32, 64, 128, 256"},
        {R"("WG": 64)", R"("wg": 64)", "default.wg", R"(did you mean "WG"?)"},
        {"[32, 64,", "[64.0, 64,", "parameters.WG[1]", "list each value once"},
        {"[32, 64,", R"(["a\nb", 64,)", "parameters.WG[0]", "newline"},
        {"[32, 64, 128, 256]", R"(["32", "64"])", "parameters.WG", "remove the quotes"},
        {"[32, 64, 128, 256]", "[]", "parameters.WG", "at least one"},
        {"[32, 64, 128, 256]", "64", "parameters.WG", "expected a list"},
        {R"("MATH")", R"("fast-math")", "parameters.fast-math", "C identifier"},
        {R"("MATH")", R"("n")", "parameters.n", "already a size"},
        {R"("MATH")", R"("time")", "parameters.time", "already a metric"},
        {R"("MATH")", R"("WG")", "parameters.WG", "repeated"},
        {R"("-cl-mad-enable")", R"("-I fast")", "parameters.MATH", "cannot choose headers"},
        {R"(["time"])", R"(["tmie"])", "minimize[0]", R"(did you mean "time"?)"},
        {R"("name")", R"("maximize": "time", "name")", "minimize[0]", "already an objective"},
        {R"("name")", R"("require": "eror < 1", "name")", "require", "eror"},
        {R"("name")", R"("macros": {"T": "float3"}, "name")", "macros.T", "inner quotes"},
        {R"("name")", R"("options": "-D WG=4", "name")", "options", "already defined"},
        {R"("name")", R"("options": "-I nowhere", "name")", "options", "not a folder"},
        {R"("name")", R"("dataset": "day", "name")", "dataset", "nothing uses"},
        {R"({"n": 1000})", R"({"n": "2 * m", "m": 1})", "sizes.n", "m"},
        {"1e-4", "-1", "verify.rtol", "negative"},
        {"saxpy.cl", "sapxy.cl", "source", "check the path"},
    };
    for (const Mistake& mistake : mistakes) {
        const std::string problem = Example().edit(mistake.old, mistake.replacement).problem();
        CHECK_CONTAINS(problem, "program.json: "s + mistake.place + ": ");
        CHECK_CONTAINS(problem, mistake.remedy);
    }
    CHECK_CONTAINS(Example().prepend_source("#define ITEMS 4\n").problem(), "put it under #ifndef ITEMS");
    CHECK(Example().prepend_source("#ifndef ITEMS\n#define ITEMS 4\n#endif\n").problem() == "accepted");
}

TEST_CASE("bad JSON is refused with its line and column, or its limit") {
    CHECK_CONTAINS(Example().edit("256]", "256,]").problem(), "line 6, column 29: ");
    CHECK_CONTAINS(Example().edit("256]", "256,]").problem(), "remove the comma");
    CHECK_CONTAINS(Example().edit(R"("saxpy")", "'saxpy'").problem(), "double quotes");
    CHECK_CONTAINS(Example().edit("1000", "1e999").problem(), "line 4, ");
    CHECK_CONTAINS(Example().edit("1000", std::string(100000, '[')).problem(), "nest more than");
    CHECK_CONTAINS(Example().edit("{", "\xff\xfe{\0"s).problem(), "save it as UTF-8");
    CHECK_CONTAINS(Example().edit("{", std::string(9 << 20, ' ')).problem(), "over the limit");
    CHECK_CONTAINS(refusal([] { load("k.cl"); }), "paretune init k.cl");
    CHECK_CONTAINS(refusal([] { load(Folder().path().string()); }), "holds no program.json");
}

TEST_CASE("a damaged program file is accepted or refused, and nothing else") {
    Random random(7);
    const std::vector<std::string> values = {"null", "[]", "{}", "-1", "0.5", "true", R"("")", R"("WG")", "[[]]"};
    const Json whole = Json::parse(Example().text());
    const Json leaves = whole.flatten();
    for (const auto& leaf : leaves.items()) {
        for (Json::json_pointer place(leaf.key()); !place.empty(); place = place.parent_pointer()) {
            Json damaged = whole;
            damaged[place] = Json::parse(values[random.below(values.size())]);
            Example example;
            example.edit(std::string(example.text()), dump(damaged));
            CHECK_NOTHROW(refusal([&] { example.buffers(); }));
        }
    }
}

TEST_CASE("the fingerprint ignores what cannot change a result") {
    const std::string plain = Example().fingerprint();
    const std::vector<std::pair<const char*, const char*>> edits = {
        {"{", "\xef\xbb\xbf// saxpy\r\n{ /* tuned */\r\n"},
        {R"("saxpy")", R"("other", "description": "a", "$schema": "s")"},
        {"256]", "256, 512]"},
        {"<= n", "< n"},
        {R"("WG": 64)", R"("WG": 32)"},
        {"1000", "2000"},
        {"12 * n", "8 * n"},
        {R"(["time"])", R"(["build_time"])"},
        {"(n, ITEMS)", "( (n),ITEMS )"},
        {R"("saxpy.cl")", R"(["./saxpy.cl"])"}};
    for (const auto& [old, replacement] : edits) {
        CHECK_MESSAGE(Example().edit(old, replacement).fingerprint() == plain, replacement);
    }
    const std::string x = R"("x": {"type": "float", "count": "n", "fill": "random"})";
    CHECK(Example().edit(x + ",", "").edit("true}", "true}, " + x).fingerprint() == plain);
    CHECK(Example().edit(Example().text(), dump(Json::parse(Example().text()))).fingerprint() == plain);
    CHECK(Example().prepend_source("\xef\xbb\xbf// a\r\n").fingerprint() ==
          Example().prepend_source("// a\n").fingerprint());
}

TEST_CASE("the fingerprint follows all that can change a result") {
    std::set<std::string> seen = {Example().fingerprint(), Example().prepend_source("// a\n").fingerprint()};
    const std::vector<std::pair<const char*, const char*>> edits = {
        {"{", R"({"options": "-cl-mad-enable",)"},
        {"{", R"({"macros": {"A": 1},)"},
        {"{", R"({"macros": {"A": "WG"},)"},
        {R"("MATH")", R"("NEW": [1], "MATH")"},
        {R"("MATH")", R"("NEW": {"flag": [""]}, "MATH")"},
        {R"("random")", R"({"random": {"seed": 5}})"},
        {R"("random")", R"({"random": {"high": 5}})"},
        {R"("fill": 1)", R"("fill": 2)"},
        {R"("count": "n")", R"("count": "n + 1")"},
        {R"("float", "count")", R"("float2", "count")"},
        {"true", "false"},
        {"2.5", "3.5"},
        {R"("y", "x")", R"("x", "y")"},
        {R"("local")", R"("offset")"},
        {"1e-4", "1e-3"},
        {"rtol", "atol"},
        {R"("rtol": 1e-4)", R"("rtol": 1e-4, "expected": {"y": "a.raw"})"},
        {R"("rtol": 1e-4)", R"("rtol": 1e-4, "expected": {"y": "b.raw"})"},
        {R"("random")", R"("a.raw")"},
        {R"("random")", R"("b.raw")"}};
    for (const auto& [old, replacement] : edits) {
        Example example;
        example.file("a.raw", "aaaa").file("b.raw", "bbbb").edit(old, replacement);
        CHECK_MESSAGE(seen.insert(example.fingerprint()).second, replacement);
    }
}

TEST_CASE("stored results stay findable: the example's fingerprint is fixed") {
    CHECK(Example().fingerprint() == "0f3dca845b876dd36e86dc59a6547c18");
}

TEST_CASE("the schema states the keys that the loader takes") {
    const Json schema = Json::parse(std::ifstream(source_folder() / "meta/program.schema.json"));
    const auto check = [&](const std::string& pointer, const file_keys::Keys& keys) {
        const Json& object = schema.at(Json::json_pointer(pointer));
        std::set<std::string> stated;
        for (const auto& property : object.at("properties").items()) {
            stated.insert(property.key());
        }
        CHECK_MESSAGE(stated == std::set(keys.begin(), keys.end()), pointer);
        CHECK(object.at("additionalProperties") == false);
    };
    file_keys::Keys top = file_keys::common;
    top.insert(top.end(), file_keys::kernel.begin(), file_keys::kernel.end());
    top.insert(top.end(), file_keys::command.begin(), file_keys::command.end());
    check("", top);
    check("/definitions/flag", file_keys::flag);
    check("/definitions/catalogue", file_keys::catalogue);
    check("/definitions/clock", file_keys::clock);
    check("/definitions/buffer", file_keys::buffer);
    check("/definitions/fill", file_keys::fill);
    check("/definitions/random", file_keys::random);
    check("/definitions/normal", file_keys::normal);
    check("/definitions/expected", file_keys::expected);
    check("/definitions/search", file_keys::search);
    check("/definitions/step", file_keys::step);
    check("/definitions/kernel_verify", file_keys::verify);
    check("/definitions/command_verify", file_keys::command_verify);
    check("/definitions/output", file_keys::output_file);
    check("/definitions/pattern", file_keys::pattern);
}

TEST_CASE("a T1 file gives its space, whatever else it holds") {
    const Folder folder;
    const Program program = load(folder
                                     .write("t1.json", R"({"Budget": 1, "ConfigurationSpace": {
        "TuningParameters": [{"Name": "a", "Type": "int", "Values": "[0.5, 1, 2]", "Default": [7]},
                             {"Name": "b", "Values": [1, 2]}, {"Name": "b", "Values": [1, 2]}],
        "Conditions": [{"Expression": "a < b", "Parameters": ["a"]}]}})")
                                     .string());
    const std::vector<Workload> workloads = bind_workloads(program, {}, {});
    CHECK(make_space(program, workloads).valid().value == 3);
    CHECK_CONTAINS(refusal([&] { plan_buffers(program, workloads[0]); }), "only its search space");
}

TEST_CASE("real T1 files have their recorded sizes" * needs_shared_data()) {
    std::ifstream table(shared_data() / "formats/expected.csv");
    std::string row;
    std::getline(table, row);
    int files = 0;
    for (; std::getline(table, row); ++files) {
        const Program program = load((shared_data() / "formats" / row.substr(0, row.find(','))).string());
        const space::Space space = make_space(program, bind_workloads(program, {}, {}));
        CHECK_CONTAINS(row,
                       fmt::format(".json,{},{},{:.0f},{:.0f},", program.space.parameters.size(),
                                   program.space.constraints.size(), space.cartesian().value, space.valid().value));
    }
    CHECK(files == 50);
}
