#include "tests/program/example.hpp"

namespace paretune::testing {
namespace {

constexpr std::string_view kernel = R"(kernel void saxpy(global float* y, global const float* x, float a, int n) {
    for (int i = get_global_id(0) * ITEMS, end = min(i + ITEMS, n); i < end; ++i) y[i] += a * x[i];
}
)";

constexpr std::string_view program_file = R"json({
  "name": "saxpy",
  "source": "saxpy.cl",
  "sizes": {"n": 1000},
  "parameters": {
    "WG": [32, 64, 128, 256],
    "ITEMS": "[2**i for i in range(7)]",
    "MATH": {"flag": ["", "-cl-mad-enable", "-cl-fast-relaxed-math"]}
  },
  "default": {"WG": 64, "ITEMS": 1},
  "constraints": ["WG * ITEMS <= n"],
  "buffers": {
    "x": {"type": "float", "count": "n", "fill": "random"},
    "y": {"type": "float", "count": "n", "fill": 1, "output": true}
  },
  "steps": [
    {"kernel": "saxpy", "global": ["round_up(ceil_div(n, ITEMS), WG)"], "local": ["WG"],
     "args": ["y", "x", {"float": 2.5}, {"int": "n"}]}
  ],
  "verify": {"rtol": 1e-4},
  "metrics": {"gb_per_s": "12 * n / time / 1e9"},
  "minimize": ["time"]
})json";

} // namespace

Example::Example() : text_(program_file) {
    prepend_source("");
}

Example& Example::edit(std::string_view old, std::string_view replacement) {
    const std::size_t at = text_.find(old);
    REQUIRE_MESSAGE(at != std::string::npos, "the example lacks ", old);
    text_.replace(at, old.size(), replacement);
    return *this;
}

Example& Example::add(std::string_view members) {
    return edit("{", fmt::format("{{{},", members));
}

Example& Example::file(std::string_view name, std::string_view content) {
    folder_.write(name, content);
    return *this;
}

Example& Example::prepend_source(std::string_view code) {
    return file("saxpy.cl", fmt::format("{}{}", code, kernel));
}

program::Program Example::load() const {
    return program::load(folder_.write("program.json", text_).string());
}

std::string Example::problem() const {
    return refusal([&] { load(); });
}

program::Workload Example::workload(const std::vector<std::string>& sizes, std::string_view dataset) const {
    const std::vector<std::string> datasets(dataset.empty() ? 0 : 1, (path() / dataset).string());
    return bind_workloads(load(), datasets, sizes).at(0);
}

std::variant<program::KernelPlan, program::Refusal> Example::plan(Bindings config) const {
    config.insert({{"WG", 64}, {"ITEMS", 1}, {"MATH", ""}});
    return plan_kernel(load(), workload(), config);
}

} // namespace paretune::testing
