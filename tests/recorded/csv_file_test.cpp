#include "tests/harness/fixtures.hpp"
#include "tuner/recorded/csv_file.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

namespace paretune::testing {
namespace {

recorded::Recording read(std::string_view text) {
    const Folder folder;
    return recorded::read_tables(folder.write("space.csv", text)).front().recording;
}

/// Each row as "parameters: values".
std::string described(std::string_view text) {
    const recorded::Recording recording = read(text);
    std::string result;
    for (const auto& [point, values, failure, measured_at] : recording.rows) {
        for (std::size_t index = 0; index < point.size(); ++index) {
            const space::Parameter& parameter = recording.parameters[index];
            result += fmt::format("{}={} ", parameter.name, to_text(parameter.values[point[index]]));
        }
        result += fmt::format("[{:g}] ", fmt::join(values, " "));
    }
    return result;
}

std::string fault(std::string_view text) {
    return refusal([&] { read(text); });
}

TEST_CASE("a table reads the same however it was saved") {
    for (const char* text : {
             "WG,MODE,time_ms,status\n8,a b,1.5,ok\n16,x,,crashed\n",
             "\xEF\xBB\xBFWG,MODE,time_ms,status\r\n8,a b,1.5,ok\r\n16,x,,crashed",
             "WG;MODE;time_ms;status\r8;a b;1,5;ok\r16;x;;crashed\r",
             "WG\tMODE\tTime (ms)\tStatus\n8\ta b\t1.5\tOK\n16\tx\t\tcrashed\n",
             "Sweep of 3 May,,,\n\nWG,MODE,time_ms,status,\n,,,\n16.0 , x,7,wrong,\n# note\n\"8\",\"a b\",15e-1,ok\n\n",
             ",WG,MODE,time_ms\n0,8,a b,1.5\n1,16,x,n/a\n,WG,MODE,time_ms\n2,8,a b,1.5\n",
         }) {
        CHECK(described(text) == "WG=8 MODE=a b [0.0015 1.5] WG=16 MODE=x [] ");
    }
}

TEST_CASE("values keep their types, and columns after the time are metrics") {
    const recorded::Recording recording = read("A,B,C,D,time,joules\n10,0.5,True,\"-a,b\",2,-3\n9,1,False,,1,\n");
    CHECK((recording.parameters[0].values == std::vector<Scalar>{std::int64_t{9}, std::int64_t{10}}));
    CHECK((recording.parameters[1].values == std::vector<Scalar>{0.5, 1.0}));
    CHECK((recording.parameters[2].values == std::vector<Scalar>{false, true}));
    CHECK((recording.parameters[3].values == std::vector<Scalar>{"", "-a,b"}));
    CHECK(recording.metrics.back().name == "joules");
    CHECK(recording.rows[1].values == std::vector{2.0, -3.0});
}

TEST_CASE("an impossible time is a failure") {
    CHECK(described("A,time,status\n1,0,ok\n2,-1,ok\n3,NaN,ok\n4,inf,ok\n") == "A=1 [] A=2 [] A=3 [] A=4 [] ");
}

TEST_CASE("what is wrong or ambiguous is refused with its place") {
    CHECK_CONTAINS(fault(""), "no heading names a time");
    CHECK_CONTAINS(fault("A,time\n"), "line 1: no row follows");
    CHECK_CONTAINS(fault("A,A,time\n1,2,3\n"), "two columns are called \"A\"");
    CHECK_CONTAINS(fault("A,time\n\n1,2,5\n"), "space.csv, line 3: the heading has 2 cells and this row 3");
    CHECK_CONTAINS(fault("A,time\n1,2 ms\n"), "line 2: \"2 ms\" under time is not a number");
    CHECK_CONTAINS(fault("A,time\n-,ms\n1,2\n"), "line 2: a row of units");
    CHECK_CONTAINS(fault("A,time\n1,2\n1,3\n"), "line 3: line 2 has the same parameters");
    CHECK_CONTAINS(fault("A,time\n512,2\n\"1,024\",3\n"), "line 3: \"1,024\" under A");
    CHECK_CONTAINS(fault("A;time\n1.024;2,5\n"), "different decimal marks");
    CHECK_CONTAINS(fault("A;time\n1;900\n2;1.500\n"), "line 3: the point in \"1.500\" may group thousands");
    CHECK(described("A;time\n1;900\n2;1.500\n3;0.25\n") == described("A,time\n1,900\n2,1.5\n3,0.25\n"));
    CHECK_CONTAINS(fault("A,time,status\n1,2,maybe\n"), "the status \"maybe\"");
    CHECK_CONTAINS(fault(std::string_view("\xFF\xFE"
                                          "A\0,\0",
                                          6)),
                   "not UTF-8");
}

TEST_CASE("any text after a heading is read or refused") {
    CHECK(rc::check([] {
        const auto body = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("12.,,;\"\n\r -e#\xFF")));
        const std::string outcome = fault("A,B,time\n" + body);
        RC_ASSERT(outcome == "accepted" || outcome.find("space.csv") != std::string::npos);
    }));
}

} // namespace
} // namespace paretune::testing
