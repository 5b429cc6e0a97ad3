#include "tests/datasets/bytes.hpp"
#include "tests/program/example.hpp"

#include <algorithm>

using namespace paretune;
using namespace paretune::program;
using namespace paretune::testing;
using Sizes = std::vector<std::uint64_t>;

namespace {

std::string reason(const Example& example, const Bindings& config = {}) {
    const auto plan = example.plan(config);
    return std::holds_alternative<Refusal>(plan) ? std::get<Refusal>(plan).reason : "planned";
}

template <typename Number>
std::vector<Number> filled(const Fill& fill, std::string_view as, std::size_t count) {
    std::vector<Number> numbers(count, 99);
    materialize(fill, type(as), {{"n", 3}}, std::as_writable_bytes(std::span(numbers)));
    return numbers;
}

Fill formula(const char* text) {
    return {.kind = Fill::Kind::formula, .formula = text};
}

std::string default_of(const Example& example) {
    const Program program = example.load();
    const std::vector<Workload> workloads = {example.workload()};
    const space::Space space = make_space(program, workloads);
    return to_text(space.config(default_point(program, workloads, space)));
}

void take_dataset(Example& example) {
    example.edit("1000", R"("width * height")").edit(R"("count": "n", "fill": "random")", R"("fill": "dataset")");
}

} // namespace

TEST_CASE("a configuration becomes macros, options, counts and launches") {
    Example example;
    example.add(R"("options": ["-w", "-D A=1"], "macros": {"TILE": "WG * ITEMS", "T": "'float'"})")
        .edit(R"("count": "n")", R"j("count": "round_up(n, TILE)")j")
        .edit(R"("local")", R"("offset": [0], "local")");
    const auto plan = std::get<KernelPlan>(example.plan({{"ITEMS", 4}, {"MATH", "-cl-mad-enable"}}));
    CHECK(to_text(plan.macros) == "ITEMS=4 T=float TILE=256 WG=64");
    CHECK(plan.options == "-w -DA=1 -cl-mad-enable");
    CHECK(plan.counts == Sizes{1024, 1000});
    const Launch& launch = plan.launches.at(0);
    CHECK(launch.global == Sizes{256});
    CHECK(launch.local == Sizes{64});
    CHECK(launch.offset == Sizes{0});
    CHECK(launch.args.at(0).number == 1);
    CHECK(launch.args.at(2).bytes == std::vector<std::uint8_t>{0, 0, 0x20, 0x40});
    CHECK(launch.args.at(3).bytes == std::vector<std::uint8_t>{0xe8, 3, 0, 0});
}

TEST_CASE("arguments may be vectors and local memory") {
    Example example;
    example.file("saxpy.cl", "kernel void saxpy(local int* y, char3 x, uchar2 a, half n) {}")
        .edit(R"("y", "x", {"float": 2.5}, {"int": "n"})",
              R"({"local": "4 * WG"}, {"char3": [1, -1, "WG"]}, {"uchar2": 7}, {"half": 1.5})");
    const std::vector<Argument> args = std::get<KernelPlan>(example.plan()).launches.at(0).args;
    CHECK(args.at(0).number == 256);
    CHECK(args.at(1).bytes == std::vector<std::uint8_t>{1, 255, 64, 0});
    CHECK(args.at(2).bytes == std::vector<std::uint8_t>{7, 7});
    CHECK(args.at(3).bytes == std::vector<std::uint8_t>{0, 0x3e});
    CHECK_CONTAINS(reason(example, {{"WG", 128}}), "args[1]: 128 does not fit the type char");
}

TEST_CASE("awkward sizes are refused with the remedy") {
    const auto with_global = [](const char* global) {
        return reason(Example().edit("round_up(ceil_div(n, ITEMS), WG)", global), {{"WG", 16}});
    };
    CHECK_CONTAINS(with_global("n / 2"), "500 is not a multiple of the local size 16; write \"round_up(n / 2, WG)\"");
    CHECK_CONTAINS(with_global("n / WG"), "62.5");
    CHECK_CONTAINS(with_global("WG // n"), "divide with ceil_div");
    CHECK_CONTAINS(with_global("-WG"), "at least 1");
    CHECK_CONTAINS(with_global("WG ** 12"), "over the limit");
    CHECK_CONTAINS(with_global("n // (WG - 16)"), "cannot be computed");
    CHECK(with_global("WG * n / 2") == "planned");
}

TEST_CASE("a size is no macro where the source uses its name for something else") {
    const auto macros = [](const char* code) {
        Example example;
        example.edit("1000", R"(1000, "m": 1)").prepend_source(code);
        return to_text(size_macros(example.load(), example.workload()));
    };
    for (const char* code : {"void f(global int* m);", "void f(global T* m);", "void f() { int a = 1, m, b; }",
                             "struct S { real m; };", "int f() { return m(1); }", "#define m 5\n"}) {
        CHECK_MESSAGE(macros(code).empty(), code);
    }
    for (const char* code : {"", "int f(int a) { return m; }", "void f() { int a = g(1, m), b[] = {1, m}, c = a * m; }",
                             "#ifndef m\n#define m 5\n#endif\n", "#define K m\n", "int f(int a) { return m == a; }"}) {
        CHECK_MESSAGE(macros(code) == "m=1", code);
    }
}

TEST_CASE("sizes follow overrides, which are checked") {
    Example example;
    example.edit("1000", R"(1e3, "half": "n / 2", "gain": 2.0)");
    CHECK(to_text(example.workload().sizes) == "gain=2.0 half=500 n=1000");
    CHECK(to_text(example.workload({"n=2**10", "gain=3"}).sizes) == "gain=3.0 half=512 n=1024");
    const auto problem = [&](const std::vector<std::string>& sizes) {
        return refusal([&] { plan_buffers(example.load(), example.workload(sizes)); });
    };
    CHECK_CONTAINS(problem({"N=5"}), R"(--size N=5: saxpy has no size "N"; did you mean "n"?)");
    CHECK_CONTAINS(problem({"n"}), "NAME=VALUE");
    CHECK_CONTAINS(problem({"n=1.5"}), "whole number");
    CHECK_CONTAINS(problem({"n=-4"}), "negative");
    CHECK_CONTAINS(problem({"n=0"}), "buffers.x: the count of x is n = 0");
    CHECK_CONTAINS(problem({"n=big"}), "--size n=big: ");
    CHECK_CONTAINS(problem({"n=1", "n=2"}), "twice");
}

TEST_CASE("constraints see the sizes, and the default must satisfy them") {
    Example example;
    example.edit("1000", "96").edit("[32, 64, 128, 256]", "[8, 16, 32]").edit("range(7)", "range(3)");
    example.edit("WG * ITEMS <= n", "n % (WG * ITEMS) == 0").edit(R"("WG": 64, )", "");
    CHECK(make_space(example.load(), std::vector{example.workload()}).valid().value == 6 * 3);
    CHECK(default_of(example) == "ITEMS=1 MATH= WG=8");
    CHECK(default_of(Example().edit(R"("WG": 64, "ITEMS": 1)", "").edit("<= n", "> 64")) == "ITEMS=4 MATH= WG=32");
    CHECK_CONTAINS(refusal([] { default_of(Example().edit("<= n", "> 64")); }),
                   R"(breaks the constraint "WG * ITEMS > 64")");
    CHECK_CONTAINS(refusal([] { default_of(Example().edit("<= n", R"(<= n", "WG > n", "ITEMS > 0)")); }),
                   R"(constraints[1]: "WG > n" leaves no configuration)");
}

TEST_CASE("a dataset gives sizes and content") {
    Example example;
    take_dataset(example);
    CHECK_CONTAINS(refusal([&] { example.workload(); }), "it needs a dataset");
    example.add(R"("dataset": "small")").file("a.pgm", "P2 2 1 255 5 6").file("a.raw", bytes_of<float>({5, 6}));
    CHECK(to_text(example.workload().sizes) == "count=19200 height=120 n=19200 width=160");
    const Workload picture = example.workload({}, "a.pgm");
    CHECK(picture.dataset == "a.pgm");
    CHECK(*plan_buffers(example.load(), picture).at(0).fill.data == bytes_of<float>({5, 6}));
    CHECK_CONTAINS(refusal([&] { example.workload({"width=3"}, "a.pgm"); }), "has width=2");
    CHECK_CONTAINS(refusal([&] { example.workload({}, "a.raw"); }), "add --size width=VALUE");
    CHECK(to_text(example.workload({"width=1", "height=2"}, "a.raw").sizes) == "count=2 height=2 n=2 width=1");
    CHECK(bind_workloads(example.load(), std::vector<std::string>{"small", "day", "small"}, {}).size() == 2);
    CHECK_CONTAINS(refusal([] { Example().workload({}, "a.pgm"); }), "takes no dataset");
}

TEST_CASE("an optional dataset takes the place of a fill") {
    Example example;
    const std::string before = example.load().fingerprint;
    example.edit(R"("fill": "random")", R"("fill": "random", "dataset": true)").file("a.raw", bytes_of<float>({5, 6}));
    CHECK(example.load().fingerprint != before);
    CHECK(example.buffers().at(0).fill.kind == Fill::Kind::random);
    CHECK(*plan_buffers(example.load(), example.workload({"n=2"}, "a.raw")).at(0).fill.data == bytes_of<float>({5, 6}));
    example.edit("1000", R"("count")");
    CHECK_CONTAINS(refusal([&] { example.workload(); }), R"(without a dataset it needs the size "count")");
    example.edit(R"("fill": "random", )", "");
    CHECK_CONTAINS(refusal([&] { example.load(); }), R"(buffers.x.dataset: this needs a "fill")");
}

TEST_CASE("data of the wrong length is refused unless the count follows the dataset or a parameter") {
    const auto problem = [](const char* old, const char* replacement) {
        Example example;
        example.file("a.raw", "12345678").edit(old, replacement);
        return refusal([&] { example.buffers(); });
    };
    CHECK_CONTAINS(problem(R"("random")", R"("a.raw")"), "a.raw holds 2 elements of float, but the buffer has 1000");
    CHECK_CONTAINS(problem(R"("rtol": 1e-4)", R"("expected": {"y": "a.raw"})"), "buffers.y: a.raw holds 2");
    CHECK(problem(R"("n", "fill": "random")", R"("WG", "fill": {"file": "a.raw"})") == "accepted");
    Example padded;
    take_dataset(padded);
    padded.add(R"("dataset": "small")").edit(R"("fill": "dataset")", R"("fill": "dataset", "count": "n + 16")");
    CHECK(padded.buffers().at(0).fill.data->size() == 19200 * 4);
}

TEST_CASE("verification reaches the plan") {
    Example example;
    example.edit(R"("float", "count")", R"("int", "count")").edit("true", R"(true, "atol": 0.5)");
    const std::vector<BufferPlan> buffers = example.buffers();
    CHECK_FALSE(buffers.at(0).tolerance.rtol);
    CHECK(buffers.at(1).tolerance.rtol == 1e-4);
    CHECK(buffers.at(1).tolerance.atol == 0.5);
    const Bindings config = {{"WG", 64}, {"ITEMS", 1}, {"MATH", ""}};
    CHECK_FALSE(plan_reference(example.load(), example.workload(), config));
    example.prepend_source("kernel void plain(global float* y) {}\n")
        .edit(R"("rtol": 1e-4)", R"("steps": [{"kernel": "plain", "global": ["n"], "args": ["y"]}])");
    CHECK(plan_reference(example.load(), example.workload(), config).value().launches.at(0).kernel == "plain");

    Example expecting;
    expecting.file("x.raw", std::string(4000, 'a')).edit(R"("rtol": 1e-4)", R"("expected": {"x": "x.raw"})");
    CHECK(expecting.buffers().at(0).output);
    CHECK(*expecting.buffers().at(0).expected == std::string(4000, 'a'));
}

TEST_CASE("fills write every number") {
    CHECK(filled<int>(formula("n * 2"), "int", 100003) == std::vector<int>(100003, 6));
    CHECK(filled<float>(formula("i / 2 + n"), "float2", 4) == std::vector<float>{3, 3.5, 4, 4.5});
    CHECK(filled<int>(formula("i"), "int", 10000).back() == 9999);
    CHECK(filled<char>({.kind = Fill::Kind::data, .data = std::make_shared<std::string>("a")}, "char", 2) ==
          std::vector<char>{'a', 0});
    CHECK_CONTAINS(refusal([] { filled<char>(formula("i"), "uchar", 300); }), "256 does not fit the type uchar");
    CHECK_CONTAINS(refusal([] { filled<int>(formula("1 // i"), "int", 3); }), "the fill \"1 // i\" fails");
}

TEST_CASE("random fills keep to their range, differ between buffers, and only grow at the end") {
    Example example;
    const std::vector<BufferPlan> buffers = example.edit(R"("fill": 1)", R"("fill": "random")").buffers();
    const std::vector<float> x = filled<float>(buffers[0].fill, "float", 1000);
    CHECK(x != filled<float>(buffers[1].fill, "float", 1000));
    CHECK(filled<float>(buffers[0].fill, "float", 10) == std::vector(x.begin(), x.begin() + 10));
    CHECK(std::ranges::min(x) >= 0);
    CHECK(std::ranges::max(x) == doctest::Approx(1).epsilon(0.01));
    CHECK(std::ranges::max(filled<std::uint16_t>(buffers[0].fill, "half", 50000)) < 0x3c00);
    example.edit(R"("float", "count": "n", "fill": "random")",
                 R"("char", "count": "n", "fill": {"random": {"low": -128, "high": 128}})");
    const auto [least, most] = std::ranges::minmax(filled<std::int8_t>(example.buffers()[0].fill, "char", 5000));
    CHECK(least == -128);
    CHECK(most == 127);
}
