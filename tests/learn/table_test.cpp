#include "tests/harness/fixtures.hpp"
#include "tuner/learn/csv_sheet.hpp"
#include "tuner/learn/pose.hpp"
#include "tuner/learn/telling.hpp"

#include <cmath>

namespace paretune::learn {
namespace {

using Names = std::vector<std::string>;
using Values = std::vector<double>;

std::vector<Case> cases_of(std::string_view text, Question question = {}) {
    const std::optional<Sheet> sheet = csv_sheet("t.csv", text, question);
    return pose(sheet.value(), question);
}

std::string refusal_of(std::string_view text, const Question& question = {}) {
    return testing::refusal([&] { cases_of(text, question); });
}

TEST_CASE("a time for each choice, however the table was saved") {
    for (const char* text :
         {"n,cpu_ms,gpu_us\n1,1.5,3000\n2,6,3500\n",
          "\xEF\xBB\xBFTimes, as measured\r\n\r\nn;cpu (ms);gpu (us)\r\n1;1,5;3000\r\n;;\r\n2;6;3500",
          "n\trun\tcpu_ms\tgpu_us\n1\t1\t1.5\t9000\n2\t1\t6\tn/a\n1\t2\t7\t3000\n2\t2\t\t3500\n"}) {
        const Problem problem = cases_of(text).at(0).problem;
        CHECK(feature_names(problem) == Names{"n"});
        REQUIRE(problem.costs.size() == 4);
        for (std::size_t at = 0; at < 4; ++at) {
            CHECK(problem.costs[at] == doctest::Approx(Values{1.5e-3, 3e-3, 6e-3, 3.5e-3}[at]));
        }
    }
}

TEST_CASE("what follows the times is measured, and is a feature only if named") {
    const std::string text = "n,cpu,gpu,kernel_only\n1,1,3,0.1\n2,6,4,0.4\n";
    CHECK(feature_names(cases_of(text, {.chosen = {"cpu", "gpu"}}).at(0).problem) == Names{"n"});
    CHECK(feature_names(cases_of(text, {.chosen = {"cpu", "gpu"}, .features = {"kernel_only"}}).at(0).problem) ==
          Names{"n", "kernel_only"});
    CHECK(feature_names(cases_of("cpu,gpu,n\n1,3,1\n6,4,2\n", {.chosen = {"cpu", "gpu"}}).at(0).problem) == Names{"n"});
    Question question{.features = {"m"}};
    const Sheet sheet =
        csv_sheet("t.csv", "n,way,time,m,watts\n1,a,1,1,9\n1,b,2,1,8\n1,a,4,2,7\n1,b,3,2,6\n", question).value();
    CHECK(sheet.passed_over == Names{"watts"});
    CHECK(pose(sheet, question).at(0).problem.costs == Values{1, 2, 4, 3});
    CHECK_CONTAINS(refusal_of(text), "--choose cpu --choose gpu");
}

TEST_CASE("a row for each choice") {
    const std::string text = "n,method,tile,time\n1,fft,8,4\n1,direct,8,1\n9,fft,8,5\n9,direct,8,7\n";
    const Problem guessed = cases_of(text).at(0).problem;
    CHECK(guessed.choices.at(1).name == "fft");
    CHECK(guessed.costs == Values{1, 4, 7, 5});
    CHECK(cases_of(text, {.features = {"n"}}).at(0).problem.choices.at(1).name == "method=fft tile=8");
    CHECK(cases_of("n,tile,time\n1,8,4\n1,16,1\n", {.chosen = {"tile"}}).at(0).problem.choices.at(1).name == "tile=16");
    CHECK(cases_of("n,way,fps\n1,a,4\n1,b,2\n", {.metric = "fps", .maximize = true}).at(0).problem.costs ==
          Values{0.25, 0.5});
    CHECK(cases_of("n,tile,time\n1,8,4\n1,16,1\n").at(0).problem.choices.at(1).name == "n=1 tile=16");
    CHECK(cases_of("n,device,time\n1,cpu,4\n1,gpu,1\n").at(0).problem.choices.at(1).name == "gpu");
}

TEST_CASE("text that names the points is a feature only if nothing else tells them apart") {
    const auto features = [](const char* rows) {
        return feature_names(cases_of(std::string("file,n,a_ms,b_ms\n") + rows).at(0).problem);
    };
    CHECK(features("x,1,1,2\ny,2,1,2\nz,3,2,1\n") == Names{"n"});
    CHECK(features("x,1,1,2\ny,1,1,2\nz,3,2,1\n") == Names{"file", "n"});
    CHECK(features("x,1,1,2\ny,2,1,2\nx,3,2,1\ny,4,2,1\n") == Names{"file", "n"});
}

TEST_CASE("each device gets a case, unless it is the choice") {
    const std::string text = "device,n,way,time\nA,1,x,1\nA,1,y,2\nB,1,x,4\nB,1,y,3\n";
    const std::vector<Case> cases = cases_of(text);
    REQUIRE(cases.size() == 2);
    CHECK(cases[1].device == "B");
    CHECK(cases[1].problem.costs == Values{4, 3});
    CHECK(cases_of(text, {.chosen = {"device", "way"}}).at(0).problem.costs == Values{1, 2, 4, 3});
}

TEST_CASE("a choice that failed anywhere is left out, and one that timed out is slow") {
    const Case one = cases_of("n,way,time,status\n1,a,1,ok\n1,b,2,ok\n1,c,3,ok\n2,a,,wrong\n2,b,,timeout\n2,c,4,ok\n3,"
                              "c,1,ok\n4,b,,crashed\n4,c,,crashed\n")
                         .at(0);
    CHECK(one.failed == std::vector<Bindings>{{{"way", "a"}}});
    CHECK(one.problem.costs == Values{2, 3, 40, 4});
    CHECK(one.lone_points == 1);
    CHECK(one.hopeless.size() == 1);
}

TEST_CASE("mistakes in a table are named") {
    CHECK_CONTAINS(refusal_of("n,a_ms,b_ms\n1,1,2\n2,3 ms,4\n"), "line 3: \"3 ms\" under a_ms");
    CHECK_CONTAINS(refusal_of("n,a_ms,b_ms\n1,1,2\n2,1,2\n\"1,024\",3,4\n"), "line 4: \"1,024\" under n");
    CHECK_CONTAINS(refusal_of("n,a_ms,b_ms\n1,1,2,3\n"), "line 2");
    CHECK_CONTAINS(refusal_of("n,n,a_ms,b_ms\n1,1,2,3\n"), "two columns");
    CHECK_CONTAINS(refusal_of("n,a_ms,b_ms\n"), "no row follows");
    CHECK_CONTAINS(refusal_of("n;a_ms;b_ms\n1;1,5;1.024\n"), "decimal marks");
    CHECK_CONTAINS(refusal_of("size,a_ms,b_ms\n1,1,2\n", {.ignored = {"sise"}}), "did you mean \"size\"");
    CHECK_CONTAINS(refusal_of("n,a_ms,b_ms\n1,1,2\n", {.features = {"a_ms"}}), "not known beforehand");
}

} // namespace
} // namespace paretune::learn
