#include "tests/harness/fixtures.hpp"
#include "tuner/measure/devices.hpp"
#include "tuner/measure/goal.hpp"
#include "tuner/measure/kernel_source.hpp"
#include "tuner/measure/statistics.hpp"

namespace paretune::measure {
namespace {

using doctest::Approx;
using Numbers = std::vector<double>;

TEST_CASE("statistics of fixed numbers") {
    CHECK(median(Numbers{5, 1, 3}) == 3);
    CHECK(median(Numbers{9, 2}) == 2);
    CHECK(variation(Numbers{2, 3, 2.5}) == 0.5);
    CHECK(density_peak(Numbers{7}) == 7);
    CHECK(density_peak(Numbers{1, 1.01, 0.99, 1, 1.02, 1.5, 2, 3, 40}) == Approx(1.004).epsilon(0.005));
    // From the printed tables of Student's distribution.
    CHECK(student_t(0.95, 1) == Approx(12.706).epsilon(1e-4));
    CHECK(student_t(0.95, 2) == Approx(4.303).epsilon(1e-4));
    CHECK(student_t(0.99, 9) == Approx(3.250).epsilon(1e-4));
    CHECK(student_t(0.95, 120) == Approx(1.980).epsilon(1e-4));
}

TEST_CASE("pairing cancels drift, and trimming a disturbed round") {
    const Numbers costs{1, 2, 3, 4, 5, 6, 7, 8, 9, 100};
    const Interval drifting = paired_advantage(costs, Numbers{2, 4, 6, 8, 10, 12, 14, 16, 18, 20}, 0.95);
    CHECK(drifting.ratio == Approx(2));
    CHECK(drifting.low == Approx(2 / 1.01));
    CHECK(drifting.high == Approx(2 * 1.01));
    CHECK(paired_advantage(Numbers{1, 1, 1}, Numbers{1.1, 1.3, 0.9}, 0.95).includes_one());
    CHECK(paired_advantage(Numbers{-6, -6}, Numbers{-2, -2, -9}, 0.95).low == Approx(3));
}

TEST_CASE("workloads combine by their geometric mean, but errors by the worst") {
    const Metrics combined = combine(std::vector<Metrics>{{{"time", 1}, {"max_error", 0.01}, {"gain", -1}, {"own", 1}},
                                                          {{"time", 4}, {"max_error", 1}, {"gain", 3}}});
    CHECK(combined == Metrics{{"time", 2}, {"max_error", 1}, {"gain", 1}});
}

TEST_CASE("a device is chosen by index or name, and by default a GPU") {
    const std::vector<worker::DeviceInfo> devices{{.platform = {.kind = "cpu", .device = "EPYC 1"}},
                                                  {.platform = {.kind = "gpu", .device = "RTX 3090"}},
                                                  {.platform = {.kind = "gpu", .device = "RTX 4090"}}};
    CHECK(choose_device(devices, "") == 1);
    CHECK(choose_device(devices, "1") == 1);
    CHECK(choose_device(devices, "4090") == 2);
    CHECK(choose_device(devices, "epyc") == 0);
    CHECK_CONTAINS(testing::refusal([&] { choose_device(devices, "rtx"); }), "several devices match");
    CHECK_CONTAINS(testing::refusal([&] { choose_device(devices, "3"); }), "no device matches");
}

TEST_CASE("a source uses the macros that it can reach, and no others") {
    const Bindings macros{{"A", std::string("B")}, {"B", true}, {"TILE_4", true}, {"side", std::int64_t{4}}};
    const auto used = [&](const char* text, const char* options = "") {
        return to_text(KernelSource(text).used(macros, options));
    };
    CHECK(used("int x = A; // side") == "A=B B=1");
    CHECK(used("int x = X;", "-DX=side") == "B=1 side=4");
    CHECK(used("#define JOIN(s, t) s##t\nint x = JOIN(TILE_, 4);") == "B=1 TILE_4=1");
}

TEST_CASE("variants are joined under their own names, unless something would leak") {
    const std::vector<std::string> kernels{"k"};
    const std::string text = "#line 1 \"k.cl\"\ntypedef int T; enum { E = 1 }; constant T c[] = {E}, d = 2;\n"
                             "kernel void k(global T* y) { T inner = c[0]; }\n";
    const KernelSource source(text);
    CHECK(source.can_join(kernels));
    const std::vector<Bindings> variants{{{"P", true}}, {{"P", false}}};
    CHECK(source.unit(std::span(variants).first(1), "").text == "#define P 1\n" + text);
    const Unit unit = source.unit(variants, "-w");
    for (const char* name : {"T", "E", "c", "d", "k"}) {
        CHECK_CONTAINS(unit.text, fmt::format("#define {0} variant1_{0}\n", name));
    }
    CHECK(unit.text.find("variant1_inner") == std::string::npos);
    CHECK(unit.id != source.unit(variants, "").id);
    CHECK(unit.is_blamed(1, "error: variant1_/k.cl:2:1: no"));
    CHECK(!unit.is_blamed(0, "warning: variant0_/k.cl:2:1: hm\nerror: variant1_/k.cl:2:1: no"));

    for (const char* leak : {"#pragma OPENCL FP_CONTRACT OFF", "int n = __COUNTER__;", "#ifndef T\n#endif"}) {
        CHECK(!KernelSource(text + leak).can_join(kernels));
    }
    CHECK(!KernelSource("#define NAME k\nkernel void NAME() {}").can_join(kernels));
    CHECK(first_error("warning: w\nerror: k.cl:1:2 <Spelling=/tmp/x.cl:3>: bad\nerror: more") == "k.cl:1:2: bad");
}

} // namespace
} // namespace paretune::measure
