#include "tests/user/user.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace paretune::testing {
namespace {

constexpr int flag_count = 20;

/// A C program with the flags -DF0 to -DF19. It reports the time that `body` gives it, so no test depends on a clock.
class PruneProject : public User {
public:
    explicit PruneProject(std::string_view body, const Json& more = Json::object()) {
        write("main.c", fmt::format(R"(#include <stdio.h>
int main(void) {{
    double time = 0.001;
    int answer = 42;
{}
    fputc('.', fopen("{}", "a"));
    printf("%d\n{{\"time\": %g}}\n", answer, time);
    return 0;
}})",
                                    body, (log_.path() / "runs").string()));
        Json program = {
            {"build", {"cc", "{flags}", "main.c", "-o", "{exe}"}}, {"run", {"{exe}"}}, {"reports", {"time"}}};
        for (int n = 0; n < flag_count; ++n) {
            program["parameters"][fmt::format("F{}", n)]["flag"] = {"", fmt::format("-DF{}", n)};
        }
        program.update(more);
        write("program.json", dump(program));
    }

    /// The command, with every flag set.
    static Words with_all_flags(Words words) {
        for (int n = 0; n < flag_count; ++n) {
            words.insert(words.end(), {"--set", fmt::format("F{0}=-DF{0}", n)});
        }
        return words;
    }

    std::size_t runs() const { return file_size(log_.path() / "runs"); }

private:
    Folder log_;
};

Words flags_of(const Json& result) {
    Words flags;
    for (const auto& [name, value] : result.at("config").items()) {
        if (!value.get<std::string>().empty()) {
            flags.push_back(name);
        }
    }
    return flags;
}

TEST_CASE("of twenty flags in the winner, the one that matters is left and measured again") {
    const PruneProject project("#ifdef F7\n time /= 2;\n#endif");
    project.json(PruneProject::with_all_flags({"run", "."}));
    const std::size_t runs_before = project.runs();
    const Json pruned = project.json({"prune", "."});
    CHECK(flags_of(pruned["best"]) == Words{"F7"});
    CHECK(pruned["confirmed"] == true);
    CHECK(pruned["speedup"]["ratio"].get<double>() == doctest::Approx(2));
    REQUIRE(pruned["effects"].size() == 1);
    CHECK(pruned["effects"][0]["value"] == "-DF7");
    CHECK(pruned["effects"][0]["low"].get<double>() == doctest::Approx(2));
    CHECK(pruned["tried"].get<int>() <= 11);
    // Three comparisons of two binaries, ten rounds each. The idle flags cost no run.
    CHECK(project.runs() - runs_before < 80);
    CHECK(project.json({"best", "."})["best"]["config"] == pruned["best"]["config"]);
    const Json results = project.json({"results", "."});
    CHECK(std::ranges::any_of(results, [](const Json& result) {
        return flags_of(result) == Words{"F7"} && result["stage"] == "confirmation";
    }));
}

TEST_CASE("small losses do not add up, and a flag that keeps the output right stays") {
    const PruneProject project(R"(
#ifdef F1
    time /= 1.5;
#ifndef F2
    answer = 0;
#endif
#endif
#ifdef F3
    time /= 1.008;
#endif
#ifdef F4
    time /= 1.008;
#endif
#ifdef F5
    time /= 1.008;
#endif
#ifdef F6
    time *= 1.001;
#endif)");
    const Outcome outcome = project.run(PruneProject::with_all_flags({"prune", "."}));
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.out, "of 20 flags left");
    CHECK_CONTAINS(outcome.out, "-DF1 -DF2 -DF3 -DF4 -DF5  (verified)");
    CHECK_CONTAINS(outcome.out, "1.50 to 1.50");
    CHECK_CONTAINS(outcome.out, "it cannot be left out");
}

TEST_CASE("a flag stays if a requirement or a second objective needs it") {
    const PruneProject project(
        "#ifdef F0\n time /= 2;\n#endif\n#ifdef F9\n answer = printf(\"%s\", \"\") + 42;\n#endif",
        {{"metrics", {{"risk", "0 if F9 != '' else 1"}}}});
    const Words words = {"prune", ".", "--set", "F0=-DF0", "--set", "F3=-DF3", "--set", "F9=-DF9"};
    const auto pruned_with = [&](const Words& goal) {
        Words all = words;
        all.insert(all.end(), goal.begin(), goal.end());
        return flags_of(project.json(all)["best"]);
    };
    CHECK(pruned_with({"--require", "risk < 1"}) == Words{"F0", "F9"});
    CHECK(pruned_with({"--minimize", "time", "--minimize", "risk"}) == Words{"F0", "F9"});
    CHECK(pruned_with({}) == Words{"F0"});
}

TEST_CASE("a failure shrinks to the flags that fail in the same way") {
    const PruneProject project(R"(
#if defined F3 && defined F12
#error the two clash
#elif defined F5
#error another matter
#endif)");
    const Json failed = project.run(PruneProject::with_all_flags({"run", ".", "--json"})).json();
    const Json shrunk = project.json({"prune", ".", "--replay", failed[0]["id"]});
    CHECK(shrunk["best"].is_null());
    CHECK(flags_of(shrunk["failure"]) == Words{"F12", "F3"});
    CHECK(shrunk["failure"]["status"] == "build_failed");
    CHECK_CONTAINS(project.run({"prune", ".", "--set", "F5=-DF5", "--set", "F6=-DF6"}).out, "fails     -DF5\n");
}

TEST_CASE("a kernel's failing options shrink too") {
    const User user;
    user.write("k.cl", "kernel void k(global int* x) { x[0] = 1\n#ifdef BAD\n+ 1\n#endif\n; }");
    user.write("program.json", R"({"source": "k.cl", "buffers": {"x": {"type": "int", "count": 1, "output": true}},
        "parameters": {"CL": {"catalogue": "opencl", "numerical": true}, "BAD": {"flag": ["", "-DBAD"]}},
        "steps": [{"kernel": "k", "global": [1], "args": ["x"]}]})");
    const Json shrunk = user.json({"prune", ".", "--set", "CL_mad=-cl-mad-enable", "--set", "BAD=-DBAD"});
    CHECK(flags_of(shrunk["failure"]) == Words{"BAD"});
    CHECK(shrunk["failure"]["status"] == "wrong");
}

TEST_CASE("prune says what it lacks") {
    const PruneProject project("");
    const Outcome empty = project.run({"prune", "."});
    CHECK(empty.status == 1);
    CHECK_CONTAINS(empty.err, "run `paretune tune .` first");
    CHECK_CONTAINS(project.run({"prune", ".", "--replay", "abcdef"}).err, "no result has this id");
    const Outcome plain =
        PruneProject("", {{"parameters", {{"N", {1, 2}}}}, {"build", {"cc", "-DN={N}", "main.c", "-o", "{exe}"}}})
            .run({"prune", "."});
    CHECK(plain.status == 2);
    CHECK_CONTAINS(plain.err, "no flags to prune");
}

} // namespace
} // namespace paretune::testing
