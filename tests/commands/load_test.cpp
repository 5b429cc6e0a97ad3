#include "tests/harness/fixtures.hpp"
#include "tuner/program/command_plan.hpp"
#include "tuner/program/digest.hpp"

#include <rapidcheck.h>

using namespace paretune;
using namespace paretune::program;
using namespace paretune::testing;

namespace {

const std::string parameters =
    R"("parameters": {"A": {"flag": ["-O2 -g", ""]}, "B": {"flag": ["", "-w"]}, "N": [1, 2]}, )";

Program load_with(const std::string& members, const std::string& start = parameters) {
    static const Folder folder;
    return load(folder.write("program.json", "{" + start + members + "}").string());
}

CommandPlan plan_of(const std::string& members) {
    const Program program = load_with(members);
    return plan_command(program, bind_workloads(program, {}, {})[0], {{"A", "-O2 -g"}, {"B", ""}, {"N", 2}});
}

} // namespace

TEST_CASE("flags are separate arguments when alone, and one text within another") {
    const CommandPlan plan =
        plan_of(R"("sizes": {"n": 5}, "env": {"X": "{N}", "Y": 3}, "run": ["{exe}", "{n}", 7, "", "a b;c"],
        "build": [["cc", "{flags}", "{B}", "-DN={N}", "-o", "{exe}"], ["make", "CFLAGS={flags}", "{A}"]])");
    CHECK(plan.build.at(0) == Arguments{"cc", "-O2", "-g", "-DN=2", "-o", "{exe}"});
    CHECK(plan.build.at(1) == Arguments{"make", "CFLAGS=-O2 -g", "-O2", "-g"});
    CHECK(plan.run == Arguments{"{exe}", "5", "7", "", "a b;c"});
    CHECK(plan.environment == std::map<std::string, std::string>{{"X", "2"}, {"Y", "3"}});
}

TEST_CASE("braces that hold no name stay braces, doubled or not") {
    CHECK(plan_of(R"("run": ["x", "${{N}}", "{{{N}}}", "{\"a\": {\"b\": {N}}}", "{}", "{{"])").run ==
          Arguments{"x", "${N}", "{2}", R"({"a": {"b": 2}})", "{}", "{"});
    CHECK(rc::check("doubling its braces makes any text literal", [] {
        const auto text = *rc::gen::container<std::string>(rc::gen::element('{', '}', 'N', ' '));
        std::string doubled;
        for (const char c : text) {
            doubled.append(c == '{' || c == '}' ? 2 : 1, c);
        }
        const Template parsed = parse_template(doubled);
        RC_ASSERT(parsed.parts.size() == (text.empty() ? 0U : 1U));
        for (const Template::Part& part : parsed.parts) {
            RC_ASSERT(part.text == text);
            RC_ASSERT(!part.is_placeholder);
        }
    }));
}

TEST_CASE("a faulty command program is refused, with the place and the remedy") {
    for (const auto& [members, message] : std::vector<std::pair<std::string, std::string>>{
             {R"("run": ["x", "{flag}"])", R"(run[1]: unknown placeholder {flag}; did you mean "flags"?)"},
             {R"("run": ["x", "-DN={N"])", "never closed"},
             {R"("run": "x {N}")", "a list of arguments"},
             {R"("run": [])", "is empty"},
             {R"("build": ["cc"])", R"("run" is missing)"},
             {R"("run": ["{exe}"])", "nothing builds {exe}"},
             {R"("build": ["make"], "run": ["{exe}"])", "nothing here writes it"},
             {R"("run": ["x"], "biuld": ["y"])", R"(did you mean "build"?)"},
             {R"("run": ["x"], "env": {"A=B": 1})", "cannot name a variable"},
             {R"("run": ["x"], "dataset": "day")", "put {dataset} in"},
             {R"("run": ["x"], "sizes": {"exe": 1})", "already has a meaning"},
             {R"("run": ["x"], "patterns": {"t": "[0-9]+"})", "round brackets"},
             {R"("run": ["x"], "patterns": {"t": "(["})", "patterns.t: this is not a regular expression"},
             {R"("run": ["x"], "reports": ["wall_time"])", "measures \"wall_time\" itself"},
             {R"("run": ["x"], "sources": ["*.c"])", "no wildcards"},
             {R"("run": ["x"], "sources": ["."])", "holds the program file"},
             {R"("run": ["x"], "verify": {"files": ["program.json"]})", "removed before each run"},
             {R"("run": ["x"], "verify": {"rtol": -1})", "cannot be negative"}}) {
        const std::string& text = members;
        CHECK_CONTAINS(refusal([&] { load_with(text); }), message);
    }
}

TEST_CASE("a command's file may use metrics that it does not declare") {
    const Program program = load_with(R"j("run": ["x"], "metrics": {"rate": "N * max(items, 1) / time"},
        "maximize": ["rate", "score"], "require": ["error < 0.1"])j");
    CHECK(std::get<CommandBody>(program.body).presumed == Arguments{"items", "score", "error"});
}

TEST_CASE("a command's fingerprint follows how it is run and judged, but not its value lists") {
    std::set<std::string> seen;
    for (const char* more :
         {"", R"(, "build": ["y"])", R"(, "env": {"A": 1})", R"(, "env": {"A": 2})", R"(, "cores": 1)",
          R"(, "verify": false)", R"(, "verify": true)", R"(, "verify": {"rtol": 0.1})",
          R"(, "verify": {"files": "a"})", R"j(, "patterns": {"t": "(1)"})j", R"(, "opencl": true)"}) {
        CHECK_MESSAGE(seen.insert(load_with(std::string(R"("run": ["x"])") + more).fingerprint).second, more);
    }
    CHECK(load_with(R"("run": ["x"], "maximize": "score")",
                    R"("parameters": {"N": [5], "A": {"flag": [""]}, "B": {"flag": [""]}}, )")
              .fingerprint == load_with(R"("run": ["x"])").fingerprint);
}

TEST_CASE("a command's dataset may be any file or folder, and is known by its content") {
    const Folder folder;
    const Program program = load_with(R"("run": ["x", "{dataset}"])");
    const auto hash = [&](const char* name) {
        return bind_workloads(program, std::array{(folder.path() / name).string()}, {})[0].dataset_hash;
    };
    folder.write("a/deep/table.csv", "1,2");
    folder.write("b/deep/table.csv", "1,2");
    folder.write("b/.DS_Store", "clutter");
    create_directory_symlink(folder.path() / "b", folder.path() / "b/deep/loop");
    CHECK(hash("a") == hash("b/"));
    CHECK(hash("a/deep/table.csv") == hash("b/deep/table.csv"));
    folder.write("b/deep/table.csv", "1,3");
    CHECK(hash("a") != hash("b"));
    CHECK_CONTAINS(refusal([&] { hash("absent.csv"); }), "absent.csv");
}

TEST_CASE("a digest is the same wherever whole blocks were split off") {
    const std::string text = std::string(2 * digest_block, 'a') + "tail";
    CHECK(extend_digest(extend_digest("", text.substr(0, digest_block)), text.substr(digest_block)) ==
          extend_digest("", text));
    CHECK(extend_digest("", "b" + text.substr(1)) != extend_digest("", text));
}
