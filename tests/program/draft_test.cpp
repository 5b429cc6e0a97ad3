#include "tests/harness/fixtures.hpp"
#include "tuner/program/build_files.hpp"
#include "tuner/program/draft.hpp"
#include "tuner/program/kernel_plan.hpp"

#include <fmt/format.h>

using namespace paretune;
using namespace paretune::program;
using namespace paretune::testing;

namespace {

/// Drafts and loads a program, then describes its default launch: "macros | global / local | counts".
std::string launch_of(std::string_view source, std::string_view kernel = "") {
    const Folder folder;
    const Draft draft = draft_program(folder.write("my kernels/k.cl", source), kernel, folder.path() / "out");
    const Program program = load(folder.write("out/k.json", draft.text).string());
    const std::vector<Workload> workloads = bind_workloads(program, {}, {});
    const space::Space space = make_space(program, workloads);
    const Bindings config = space.config(default_point(program, workloads, space));
    const auto plan = std::get<KernelPlan>(plan_kernel(program, workloads[0], config));
    return fmt::format("{} | {} / {} | {} | {} valid", to_text(plan.macros), fmt::join(plan.launches[0].global, " "),
                       fmt::join(plan.launches[0].local, " "), fmt::join(plan.counts, " "), space.valid().value);
}

} // namespace

TEST_CASE("a draft takes buffers, values and local memory from the signature") {
    const Folder folder;
    const auto source = folder.write("k.cl", R"(typedef unsigned char byte;
        kernel void f(global const byte* in, global float4* out, local double* scratch, float gain, uint limit) {
            size_t i = get_global_id(0);
            if (i < limit) out[i] = in[i] * gain;
        })");
    const std::string text = draft_program(source, "", folder.path()).text;
    CHECK_CONTAINS(text, R"("source": "k.cl")");
    CHECK_CONTAINS(text, R"("in": {"type": "uchar", "count": "n", "fill": "random"})");
    CHECK_CONTAINS(text, R"("out": {"type": "float4", "count": "n", "fill": "random", "output": true})");
    CHECK_CONTAINS(text, R"(["in", "out", {"local": "8 * WG"}, {"float": 0.5}, {"uint": "n"}])");
}

TEST_CASE("open macros become parameters, and all other names in capitals do not") {
    CHECK(launch_of(R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
        #define SQUARE(X) ((X) * (X) * SCALE)
        #ifndef UNROLL
        #define UNROLL 16
        #endif
        #ifdef DEBUG
        #endif
        enum { RED, GREEN = 2 };
        typedef struct { int R; } PIXEL;
        kernel void f(global T* A) {
            int i = get_global_id(0) * ITEMS;
            #if FAST && !defined(SLOW)
            #pragma unroll UNROLL
            #endif
            for (int J = 0; J < ITEMS; ++J) A[i + J] = FLT_MAX + M_PI_F + RED + sizeof(PIXEL) + (i < N);
            barrier(CLK_LOCAL_MEM_FENCE);
        })") == "FAST=0 ITEMS=1 SCALE=1 T=float UNROLL=16 WG=64 | 1048576 / 64 | 1048576 | 800 valid");
}

TEST_CASE("a draft follows the kernel's dimensions and its demands on the work-group") {
    CHECK(launch_of(R"(kernel void f(int M, int K, global float* c) {
        local float tile[TS][TS];
        for (int k = 0; k < K; ++k) c[get_global_id(1) * M + get_global_id(0)] += k; })") ==
          "TS=8 | 256 256 / 8 8 | 65536 | 4 valid");
    CHECK(launch_of("kernel void f(global int* a) { a[get_global_id(2)] = 1; }") ==
          "WG_X=4 WG_Y=4 WG_Z=4 | 64 64 64 / 4 4 4 | 262144 | 27 valid");
    CHECK(launch_of("kernel void f(global int* a, int rows, int cols) { a[get_global_id(0) * cols] = rows; }") ==
          "WG=64 | 1024 / 64 | 1048576 | 5 valid");
    CHECK(launch_of("kernel void f(global int* a) { int i = get_global_id(0); vstore4(a[2 * i], i, a); }") ==
          "WG=64 | 1048576 / 64 | 4194304 | 5 valid");
    CHECK(launch_of("#define S 32\n__attribute__((reqd_work_group_size(S, 1, 1))) kernel void f(global int* a) {}") ==
          " | 1048576 / 32 | 1048576 | 1 valid");
    CHECK(launch_of("kernel void f(global int* a) { a[get_group_id(0) * block_size_x + get_local_id(0)] = 1; }") ==
          "block_size_x=64 | 1048576 / 64 | 1048576 | 5 valid");
    CHECK(launch_of("kernel void f(global int* sums) { sums[get_group_id(0)] = get_local_size(0); }") ==
          "WG=64 | 1048576 / 64 | 1048576 | 1 valid");
}

TEST_CASE("an image keeps its extents' names, and buffers are no larger than the kernel or a device allows") {
    const std::string image = R"(kernel void f(global const float* in, global float* out, constant float* weights,
                                               int height, int width) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < width && y < height) out[y * width + x] = in[y * width + x] * weights[0]; })";
    CHECK(launch_of(image) == "WG_X=8 WG_Y=8 | 1024 1024 / 8 8 | 1048576 1048576 16384 | 16 valid");
    const Folder folder;
    const std::string text = draft_program(folder.write("k.cl", image), "", folder.path()).text;
    CHECK_CONTAINS(text, R"x(["round_up(width, WG_X)", "round_up(height, WG_Y)"])x");
    CHECK_CONTAINS(text, R"({"int": "height"}, {"int": "width"})");
    CHECK_CONTAINS(text, R"("fill": "random", "dataset": true)");
    CHECK(launch_of("kernel void f(global int* a, int n) { for (int j = 0; j < n; ++j) a[get_global_id(0)] += j; }") ==
          "WG=64 | 4096 / 64 | 4096 | 5 valid");
}

TEST_CASE("a Makefile gives its product and its own flags") {
    const MakefileFacts facts = read_makefile("# all: no\r\n.PHONY: all\r\nNAME := sim\r\nOUT = bin/$(NAME)\r\n"
                                              "CFLAGS ?= -O2 \\\r\n\t-DTITLE='\"a b\"' # why\r\n"
                                              "CFLAGS := $(CFLAGS) $(shell pkg-config --cflags z)\r\n"
                                              "ifdef DEBUG\r\nCFLAGS += -O0\r\nendif\r\nall: ${OUT} tests\r\n",
                                              "CFLAGS");
    CHECK(facts.product == "bin/sim");
    CHECK(facts.flags == std::vector<std::string>{"-O2", "-DTITLE='\"a b\"'", "$(shell pkg-config --cflags z)"});
    CHECK(facts.has_other_flags);
    CHECK(read_makefile("A = $(A) $(B)\nB = $(C)\nC = $(B)\n$(A): x\n", "CFLAGS").product.empty());
}

TEST_CASE("a kernel is chosen by name, and one that cannot be drafted is refused") {
    const std::string two = "kernel void first(global int* a) {} kernel void second(global int* a, global int* b) {}";
    CHECK_CONTAINS(launch_of(two, "second"), "| 1048576 1048576 |");
    CHECK_CONTAINS(refusal([&] { launch_of(two, "secnod"); }), "did you mean \"second\"?");
    CHECK_CONTAINS(refusal([] { launch_of("__global__ void f(float* a) {}"); }), "defines no OpenCL kernel");
    CHECK_CONTAINS(refusal([] { launch_of("kernel void f(ARGS) {}"); }), "hides the arguments");
    CHECK_CONTAINS(refusal([] { launch_of("kernel void f(sampler_t s) {}"); }), "cannot be passed");
}
