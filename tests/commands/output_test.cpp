#include "tests/harness/fixtures.hpp"
#include "tuner/measure/command_metrics.hpp"
#include "tuner/measure/command_outputs.hpp"

#include <cmath>

using namespace paretune;
using namespace paretune::measure;

namespace {

Reported report(std::string output, const program::CommandBody& body = {}) {
    return MetricReader(body).read(output, "");
}

std::string compare(const program::Tolerance& tolerance, const std::string& expected, const std::string& actual) {
    const program::CommandBody body{.stdout_tolerance = tolerance};
    return find_mismatch(printed_output(body, expected, ""), printed_output(body, actual, "")).value_or("same");
}

} // namespace

TEST_CASE("the last line gives the metrics, and is no part of the output") {
    std::string output = "{\"early\": 1}\nsum 7\r\n{\"time\": 0.5, \"n\": 3, \"lost\": NaN, \"name\": \"x\"}\r\n\n";
    const Reported reported = MetricReader({}).read(output, "");
    CHECK(reported.metrics == Metrics{{"time", 0.5}, {"n", 3}});
    CHECK(!reported.flaw);
    CHECK(output == "{\"early\": 1}\nsum 7\r\n");
    CHECK(report(R"x({"GB/s": 1, "mean error (m)": 2, "99th": 3, "a b": 4, "a_b": 5, "%": 6})x").metrics ==
          Metrics{{"GB_s", 1}, {"mean_error_m", 2}, {"_99th", 3}, {"a_b", 5}});
    CHECK(!report("int main() {}").flaw);
    CHECK(report(std::string(100'000, '[') + "}").metrics.empty());
}

TEST_CASE("an impossible time is a flaw, however it is spelt") {
    for (const std::string time : {"0", "-1", "NaN", "-nan", "inf", "Infinity", "null", "\"fast\"", "1e999", "0,5"}) {
        CHECK_MESSAGE(report("{\"time\": " + time + "}").flaw.has_value(), time);
    }
    CHECK(report("{'time': 0.5}").flaw.has_value());
}

TEST_CASE("a pattern takes its last match, from stdout or else stderr") {
    const program::CommandBody body{.patterns = {{"time", "(?m)took (\\S+) ms$", 1e-3}, {"rate", "rate=(\\d+)"}}};
    std::string output = "a took 10 ms\nb took 250 ms\n";
    CHECK(MetricReader(body).read(output, "rate=9").metrics == Metrics{{"time", 0.25}, {"rate", 9}});
    CHECK(output == "a \nb \n");
    CHECK_CONTAINS(report("took 1,5 ms", body).flaw.value_or(""), "not a number");
}

TEST_CASE("texts match exactly, or number by number within a tolerance") {
    CHECK(compare({}, "a\nx 1.0\n", "a\nx 1.00\n") == R"(stdout, line 2, has "x 1.00" where "x 1.0" should be)");
    const program::Tolerance loose{.rtol = 1e-3, .atol = 1e-9};
    CHECK(compare(loose, "x= 1.0, 0 nan\n", "x=1.0005,  -1e-12 nan\n") == "same");
    for (const char* wrong :
         {"x=1.01 a1000\n", "x=nan a1000\n", "y=1.0 a1000\n", "x=1.0 a1001\n", "x=1.0", "x=1.0 a1000\n2"}) {
        CHECK_MESSAGE(compare(loose, "x=1.0 a1000\n", wrong) != "same", wrong);
    }
}

TEST_CASE("binary files match as numbers of their type") {
    const testing::Folder folder;
    const auto floats = [&](const std::vector<float>& values) {
        const auto file = folder.write("out", {reinterpret_cast<const char*>(values.data()), 4 * values.size()});
        return file_output({.type = datasets::ElementType(), .tolerance = {.rtol = 0.01}}, "out", file);
    };
    const CommandOutput expected = floats({1, 2});
    CHECK(!find_mismatch(expected, floats({1.001F, 2})));
    CHECK_CONTAINS(find_mismatch(expected, floats({1, NAN})).value_or(""), "out[1] is nan");
    CHECK_CONTAINS(find_mismatch(expected, floats({1})).value_or(""), "has 4 bytes");
}
