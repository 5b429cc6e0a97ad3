#include "tests/user/user.hpp"
#include "tuner/report/document.hpp"
#include "tuner/report/privacy.hpp"

#include <unistd.h>

#include <cmath>

namespace paretune::report {
namespace {

namespace fs = std::filesystem;

Json data_in(const std::string& html) {
    const std::string_view opening = "id=\"data\">";
    const std::size_t start = html.find(opening) + opening.size();
    return Json::parse(html.substr(start, html.find('<', start) - start));
}

/// P=2 is the quickest. P=3 crashes, and prints something private.
constexpr std::string_view program = R"({
    "name": "k", "parameters": {"P": [1, 2, 3]}, "sizes": {"n": 1}, "run": ["sh", "run.sh", "{P}", "{n}"]})";
constexpr std::string_view script = R"(
    [ $1 = 3 ] && { echo "token hunter2 in $PWD/x" >&2; exit 7; }
    echo "{\"time\": 0.00$((5 - $1 * 2))}")";

class Author : public testing::User {
public:
    Author() {
        write("k/program.json", program);
        write("k/run.sh", script);
    }
};

TEST_CASE("text cannot leave its place in a document, and figures that JSON lacks become null") {
    const std::string hostile = "</script></title><!--<script>{data}&amp;\xff";
    Document document(hostile, "");
    document.paragraph(hostile);
    document.plot({.series = {{.points = {{.x = std::nan(""), .y = 2}}}}});
    const std::string html = document.html();
    CHECK_CONTAINS(html, "<title>&lt;/script>&lt;/title>&lt;!--&lt;script>{data}&amp;amp;");
    const Json blocks = data_in(html).at("blocks");
    CHECK(blocks[0].at("text") == "</script></title><!--<script>{data}&amp;\uFFFD");
    CHECK(blocks[1].at("series")[0].at("points")[0].at("x").is_null());
}

TEST_CASE("a reason keeps its words and its files' names, but no folder") {
    const Censor censor("/home/Ann Lee/secret work/program.json");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"/home/Ann Lee/secret work/src/k.c:3:1: error: x", "k.c:3:1: error: x"},
        {"cannot open '/mnt/lab/in.bin', nor ‘/mnt/lab/b’", "cannot open 'in.bin', nor ‘b’"},
        {"cc -I/opt/vendor/include ../../up/k.c ~/mine/a.h", "cc -Iinclude k.c a.h"},
        {"in /home/Ann Lee/secret work", "in /..."},
        {"x[3] is 1/2 but should be 3 / 4", "x[3] is 1/2 but should be 3 / 4"},
        {"first\n    secret = source(line);", "first"}};
    for (const auto& [reason, shown] : cases) {
        CHECK(censor.reason({.status = repo::Status::build_failed, .reason = reason}) == shown);
    }
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    CHECK(censor.text(std::string("on ") + host.data()) == "on HOST");
}

TEST_CASE("a report agrees with best, and holds nothing private unless asked") {
    const Author author;
    const std::string folder = (author.path() / "k").string();
    const std::string store = (author.path() / "s.db").string();
    author.json({"tune", folder, "--store", store});
    CHECK(author.json({"report", folder, "--store", store}) == Json{{"file", "k-report.html"}, {"results", 3}});
    const std::string html = read_file(author.path() / "k-report.html", 1 << 24);
    CHECK(html.find(author.path().filename().string()) == std::string::npos);
    CHECK(html.find("hunter2") == std::string::npos);
    const Json data = data_in(html);
    CHECK(data.at("place") == Json{{"program", "k/program.json"}, {"store", "s.db"}});
    const Json best = author.json({"best", folder, "--store", store});
    CHECK(data.at("campaigns").at(0).at("verdict").at("speedup")[0] == best.at("speedup").at("ratio"));
    CHECK_CONTAINS(author.run({"report", folder, "--store", store, "--full-reasons", "-o", "-"}).out, "hunter2");

    author.json({"run", "k", "--store", store, "--size", "n=2"});
    const Json campaigns = data_in(author.run({"report", "k", "--store", store, "-o", "-"}).out).at("campaigns");
    REQUIRE(campaigns.size() == 2);
    CHECK(campaigns[0].at("contexts")[0].at("sizes").at("n") == 1);
    CHECK(campaigns[1].at("columns").at("id").size() == 1);

    for (const std::string& input : {store, folder + "/program.json", folder, folder + "/missing/r.html"}) {
        CHECK(author.run({"report", "k", "--store", store, "-o", input}).status == 2);
    }
}

TEST_CASE("with no results there is no report, but a remedy") {
    const Author author;
    const testing::Outcome outcome = author.run({"report", "k"});
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "paretune tune k");
    CHECK_FALSE(fs::exists(author.path() / "k-report.html"));
}

} // namespace
} // namespace paretune::report
