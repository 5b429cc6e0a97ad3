#include "tests/harness/fixtures.hpp"
#include "tuner/program/program.hpp"

#include <algorithm>

namespace paretune::testing {
namespace {

using Texts = std::vector<std::string>;

/// A command program, or a kernel program, whose only parameter is FLAGS.
class Project {
public:
    program::Program load(std::string_view entry, std::string_view compiler = "gcc", std::string_view more = "") const {
        folder_.write("main.c", "int main(void) { return 0; }\n");
        return load_text(fmt::format(R"({{"parameters": {{"FLAGS": {}}}, {} "run": ["{{exe}}"],
            "build": ["{}", "{{flags}}", "main.c", "-o", "{{exe}}"]}})",
                                     entry, more, compiler));
    }

    program::Program load_kernel(std::string_view entry) const {
        folder_.write("k.cl", "kernel void k(global int* x) { x[0] = 1; }\n");
        return load_text(fmt::format(R"({{"parameters": {{"FLAGS": {}}}, "source": "k.cl",
            "buffers": {{"x": {{"type": "int", "count": 1, "output": true}}}},
            "steps": [{{"kernel": "k", "global": [1], "args": ["x"]}}]}})",
                                     entry));
    }

    /// Writes ./wrapper, which counts its calls, does `action` for each argument $word, and then is GCC.
    void wrap_gcc(std::string_view action) const {
        const auto script = fmt::format("#!/bin/sh\necho >>calls\nfor word; do {}; done\nexec gcc \"$@\"\n", action);
        std::filesystem::permissions(folder_.write("wrapper", script), std::filesystem::perms::owner_all);
    }

    std::size_t calls() const { return read_file(folder_.path() / "calls", 1000).size(); }

private:
    program::Program load_text(std::string_view text) const {
        return program::load(folder_.write("program.json", text).string());
    }

    Folder folder_;
};

Texts values_of(const program::Program& program, const std::string& name) {
    Texts texts;
    for (const space::Parameter& parameter : program.space.parameters) {
        for (const Scalar& value : parameter.name == name ? parameter.values : std::vector<Scalar>()) {
            texts.push_back(to_text(value));
        }
    }
    return texts;
}

bool has_clang() {
    return std::system("clang --version >/dev/null 2>&1") == 0;
}

TEST_CASE("a catalogue starts from its base level with every flag left out, and keeps results the same") {
    const program::Program program = Project().load(R"({"catalogue": "gcc"})");
    REQUIRE(program.space.parameters.size() > 30);
    CHECK(program.space.parameters[0].name == "FLAGS_level");
    CHECK(values_of(program, "FLAGS_level") == Texts{"-O3", "-O2", "-Os"});
    for (const space::Parameter& parameter : std::span(program.space.parameters).subspan(1)) {
        CHECK(parameter.is_flag);
        CHECK(to_text(parameter.values.front()).empty());
        for (const Scalar& value : parameter.values) {
            CHECK(to_text(value).find("-math") == std::string::npos);
        }
    }
}

TEST_CASE("options choose the levels and the flags") {
    const Project project;
    const auto values = [&](std::string_view options, const std::string& name) {
        return values_of(project.load(fmt::format(R"({{"catalogue": "cc", {}}})", options)), name);
    };
    CHECK(values(R"("level": "-O2", "only": [])", "FLAGS_level") == Texts{"-O2", "-O3", "-Os"});
    CHECK(values(R"("level": ["-O1"], "only": [])", "FLAGS_level") == Texts{"-O1"});
    CHECK(values(R"("numerical": true)", "FLAGS_fast_math") == Texts{"", "-ffast-math"});
    CHECK(values(R"("exclude": "lto")", "FLAGS_lto").empty());
    CHECK(values(R"("exclude": ["-funroll-all-loops"])", "FLAGS_unroll_loops") == Texts{"", "-funroll-loops"});
    const program::Program narrow =
        project.load(R"({"catalogue": "gcc", "only": ["tracer", "-fipa-pta"]})", "gcc",
                     R"("default": {"FLAGS_tracer": "-ftracer"}, "constraints": "FLAGS_level != '-Os'",)");
    CHECK(narrow.space.parameters.size() == 3);
    CHECK(to_text(narrow.stated_default) == "FLAGS_tracer=-ftracer");
}

TEST_CASE("the compiler is the one that the build names" * doctest::skip(!has_clang())) {
    const Project project;
    const program::Program program = project.load(R"({"catalogue": "cc", "exclude": "lto"})", "clang");
    CHECK(values_of(program, "FLAGS_vectorize_loops") == Texts{"", "-fno-vectorize"});
    const program::Program made = project.load(R"({"catalogue": "cc", "only": "interleave"})", R"(make", "CC=clang)");
    CHECK(values_of(made, "FLAGS_interleave").size() == 4);
    CHECK_CONTAINS(refusal([&] { project.load(R"({"catalogue": "gcc"})", "clang"); }), "takes the catalogue \"clang\"");
}

TEST_CASE("what the compiler refuses is dropped, in few calls") {
    const Project project;
    const auto load = [&] { return project.load(R"({"catalogue": "gcc", "compiler": "./wrapper"})"); };
    SUBCASE("by the name in its message") {
        project.wrap_gcc(
            R"([ $word != -ftracer ] || { echo "unknown '-ftracer'; did you mean '-fipa-pta'?"; exit 1; })");
        const program::Program program = load();
        CHECK(values_of(program, "FLAGS_tracer").empty());
        CHECK(values_of(program, "FLAGS_ipa_pta").size() == 2);
        CHECK(project.calls() <= 7);
    }
    SUBCASE("by halving, if it names nothing") {
        project.wrap_gcc("[ $word != -funroll-all-loops ] || exit 1");
        CHECK(values_of(load(), "FLAGS_unroll_loops") == Texts{"", "-funroll-loops"});
        CHECK(project.calls() <= 15);
    }
    SUBCASE("unless it refuses everything") {
        project.wrap_gcc("[ $word != -o ] || { echo no linker; exit 1; }");
        CHECK_CONTAINS(refusal(load), "cannot build an empty program (no linker)");
    }
}

TEST_CASE("OpenCL's catalogue asks no driver") {
    const Project project;
    CHECK(project.load_kernel(R"({"catalogue": "opencl"})").space.parameters.size() == 1);
    const program::Program program = project.load_kernel(R"({"catalogue": "opencl", "numerical": true})");
    CHECK(values_of(program, "FLAGS_mad") == Texts{"", "-cl-mad-enable"});
    CHECK_CONTAINS(refusal([&] { project.load_kernel(R"({"catalogue": "gcc"})"); }), "use the catalogue \"opencl\"");
    CHECK_CONTAINS(refusal([&] { project.load_kernel(R"({"catalogue": "opencl", "level": "-O2"})"); }), "remove it");
}

TEST_CASE("a mistake in a catalogue or a clock is named with its remedy") {
    const std::vector<std::pair<const char*, const char*>> mistakes = {
        {R"({"catalogue": "gc"})", "FLAGS.catalogue: there is no catalogue \"gc\"; did you mean \"gcc\""},
        {R"({"catalog": "gcc"})", "did you mean \"catalogue\""},
        {R"({"catalogue": "gcc", "compiler": "./none"})", "cannot start ./none"},
        {R"({"catalogue": "gcc", "compiler": []})", "name the compiler"},
        {R"({"catalogue": "gcc", "compiler": "true"})", "neither GCC nor Clang"},
        {R"({"catalogue": "gcc", "exclude": ["traser"]})", "did you mean \"tracer\""},
        {R"({"catalogue": "gcc", "only": ["fast_math"]})", "add \"numerical\": true"},
        {R"({"catalogue": "gcc", "only": [], "level": "O2"})", "such as \"-O2\""},
        {R"({"catalogue": "gcc", "only": []}, "FLAGS_level": [1])", "already a parameter"},
        {R"({"clock": "ram", "values": [800]})", "write \"cpu\" or \"gpu\""},
        {R"({"clock": "cpu", "values": ["fast"]})", "a number of MHz"},
        {R"({"clock": "cpu", "values": [800]}, "B": {"clock": "cpu", "values": [900]})", "already sets this clock"}};
    for (const auto& mistake : mistakes) {
        CHECK_CONTAINS(refusal([&] { Project().load(mistake.first); }), mistake.second);
    }
}

TEST_CASE("the fingerprint tells clocks from each other and from other parameters") {
    const Project project;
    std::set<std::string> seen;
    for (const char* entry :
         {"[800]", R"({"clock": "cpu", "values": [800]})", R"({"clock": "gpu", "values": [800]})"}) {
        CHECK(seen.insert(project.load_kernel(entry).fingerprint).second);
        CHECK(seen.insert(project.load(entry, "gcc", R"("env": {"MHZ": "{FLAGS}"},)").fingerprint).second);
    }
}

} // namespace
} // namespace paretune::testing
