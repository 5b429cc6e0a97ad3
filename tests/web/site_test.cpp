#include "repo/web/site.hpp"
#include "support/json.hpp"
#include "tests/harness/fixtures.hpp"

#include <algorithm>
#include <set>

namespace paretune::web {
namespace {

using repo::Context;
using repo::Result;

Context place(const std::string& who, const std::string& device, std::int64_t size = 256,
              const std::string& version = "v1") {
    return {"k",
            version,
            "",
            "",
            {{"N", size}},
            {"gpu", "V", device, device, "D", 8, ""},
            {repo::Origin::Kind::pulled, who}};
}

Result timed(std::int64_t p, double time, const std::string& trial = "") {
    return {.config = {{"P", p}, {"ODD", p % 2 == 1}},
            .samples = {{"time", {time}}},
            .metrics = {{"time", time}},
            .trial = trial,
            .baseline = !trial.empty() && p == 0};
}

class Site {
public:
    /// Returns their ids.
    std::set<std::string> add(const Context& context, std::vector<Result> results) {
        std::ranges::for_each(results, [&](Result& result) { result.measured_at = ++clock_; });
        store_.add(std::span(&context, 1), results);
        std::set<std::string> ids;
        std::ranges::transform(results, std::inserter(ids, ids.end()), &Result::id);
        return ids;
    }

    std::set<std::string> add_many(const Context& context, std::int64_t count) {
        std::vector<Result> results;
        results.reserve(count);
        for (std::int64_t p = 0; p < count; ++p) {
            results.push_back(timed(p, 1 + static_cast<double>(p)));
        }
        return add(context, results);
    }

    /// With a download's pieces joined to the body.
    Page get(const std::string& endpoint, Parameters parameters = {}) const {
        parameters.try_emplace("program", "k");
        Page page = respond(store_, "/api/v1/" + endpoint, parameters).value();
        for (std::string piece; page.more && !(piece = page.more(store_)).empty();) {
            CHECK(piece.size() < 100'000);
            page.body += piece;
        }
        return page;
    }

    Json json(const std::string& endpoint, const Parameters& parameters = {}) const {
        const Page page = get(endpoint, parameters);
        REQUIRE_MESSAGE(page.status == 200, page.body);
        return Json::parse(page.body);
    }

    /// Follows `next` to the end.
    std::multiset<std::string> listed(Parameters parameters) const {
        std::multiset<std::string> ids;
        while (true) {
            const Json page = json("results", parameters);
            for (const Json& result : page.at("results")) {
                ids.insert(result.at("id"));
            }
            if (page.at("next").is_null()) {
                return ids;
            }
            parameters["after"] = page.at("next");
        }
    }

    const repo::Store& store() const { return store_; }

private:
    std::int64_t clock_ = 0;
    testing::Folder folder_;
    repo::Store store_{folder_.path() / "store.db", repo::Store::Access::write};
};

std::string header(const Page& page, std::string_view name) {
    const auto found = std::ranges::find(page.headers, name, [](const auto& one) { return one.first; });
    return found == page.headers.end() ? "" : found->second;
}

TEST_CASE("pages of any size list each result once") {
    Site site;
    std::multiset<std::string> all;
    for (const std::int64_t count : {6, 1, 12}) {
        all.merge(site.add_many(place("a", std::to_string(count)), count));
    }
    for (const int limit : {1, 2, 5, 6, 12, 19, 20}) {
        CHECK(site.listed({{"limit", std::to_string(limit)}}) == all);
    }
}

TEST_CASE("filters narrow the list and the downloads alike") {
    Site site;
    site.add_many(place("a", "X"), 10);
    site.add_many(place("b", "X"), 4);
    site.add(place("b", "Y"), {timed(3, 1), {.config = {{"P", std::string("3")}}, .status = repo::Status::crashed}});
    const std::vector<std::pair<Parameters, std::size_t>> cases{
        {{}, 16},
        {{{"device", "X"}}, 14},
        {{{"contributor", "b"}, {"driver", "D"}}, 6},
        {{{"driver", "other"}}, 0},
        {{{"status", "crashed"}}, 1},
        {{{"where", R"({"P":3})"}}, 3},
        {{{"where", R"({"P":"3"})"}}, 1},
        {{{"where", R"({"ODD":true})"}, {"contributor", "a"}}, 5},
        {{{"where", R"({"ODD":false,"P":3})"}}, 0}};
    for (const auto& [filters, count] : cases) {
        CHECK(site.listed(filters).size() == count);
        CHECK(site.json("results.json", filters).size() == count);
        CHECK(std::ranges::count(site.get("results.csv", filters).body, '\n') == count + 1);
    }
}

TEST_CASE("a page gives up after some thousands of rows that fail its filter, and the next goes on") {
    Site site;
    site.add_many(place("a", "X"), 5'100);
    const Parameters first_measured{{"where", R"({"P":0})"}};
    CHECK(site.json("results", first_measured).at("results").empty());
    CHECK(site.listed(first_measured).size() == 1);
    CHECK(site.json("results.json").size() == 5'100);
}

TEST_CASE("versions and sizes are never mixed, and the commonest is shown first") {
    Site site;
    site.add(place("a", "X"), {timed(0, 4, "t"), timed(1, 2, "t")});
    site.add(place("b", "X"), {timed(0, 6, "u"), timed(1, 3, "u")});
    site.add(place("c", "X", 1024), {timed(0, 9, "v"), timed(2, 3, "v")});
    site.add_many(place("c", "X", 256, "v2"), 50);

    const Json program = site.json("program");
    REQUIRE(program.at("editions").size() == 3);
    CHECK(program.at("edition").at("contributors") == 2);
    CHECK(site.listed({}).size() == 4);
    CHECK(site.listed({{"version", "v2"}}).size() == 50);
    CHECK(site.json("programs").at("programs")[0] ==
          Json{{"name", "k"}, {"versions", 2}, {"devices", 1}, {"contributors", 3}, {"results", 56}});

    const Json leader = site.json("leaderboard").at("boards").at(0).at("solutions").at(0);
    CHECK(leader.at("ratio") == 2);
    CHECK(leader.at("confirmations") == 1);
    const Json large = site.json("leaderboard", {{"input", program.at("editions")[2].at("input")}}).at("boards");
    CHECK(large.at(0).at("solutions").at(0).at("ratio") == 3);
    CHECK(site.json("result", {{"id", leader.at("id")}}).at("input") == program.at("edition").at("input"));
}

TEST_CASE("results measured into the server's own store, and reasons, are shown nowhere") {
    Site site;
    Context own = place("", "private-device");
    own.origin = {};
    const std::string id = *site.add_many(own, 1).begin();
    CHECK(site.json("programs").at("programs").empty());
    CHECK(site.get("result", {{"id", id}}).status == 404);
    site.add(place("a", "X"), {{.status = repo::Status::crashed, .reason = "/private/path"}});
    for (const char* endpoint : {"program", "leaderboard", "results", "results.csv", "results.json"}) {
        CHECK(site.get(endpoint).body.find("private") == std::string::npos);
    }
}

TEST_CASE("a download has a column for every name, and a contributor's text stays text") {
    Site site;
    Context context = place("a", "=cmd()");
    context.program = "a\"\r\nSet-Cookie: é/..";
    Result rare = timed(1, 1);
    rare.config.emplace("q\":\\", std::string("x\":y"));
    rare.metrics.emplace("energy", 5);
    site.add(context, {rare, timed(2, 1), timed(3, 1)});
    const Page page = site.get("results.csv", {{"program", context.program}});
    CHECK(header(page, "Content-Disposition") == "attachment; filename=\"paretune-a___Set-Cookie_______.csv\"");
    CHECK_CONTAINS(page.body, "energy");
    CHECK_CONTAINS(page.body, "\"x\"\":y\"");
    CHECK_CONTAINS(page.body, "'=cmd()");
}

TEST_CASE("a bad request is refused with its reason") {
    Site site;
    site.add(place("a", "X"), {timed(0, 1, "t")});
    const std::vector<std::tuple<std::string, Parameters, int>> cases{
        {"results", {{"limit", "0"}}, 400},
        {"results", {{"limit", "2501"}}, 400},
        {"results", {{"limit", "5x"}}, 400},
        {"results", {{"after", "1-"}}, 400},
        {"results", {{"status", "fine"}}, 400},
        {"results.csv", {{"where", "{"}}, 400},
        {"results.json", {{"where", "[1]"}}, 400},
        {"results", {{"where", R"({"P":{}})"}}, 400},
        {"results", {{"program", "' OR 1 --\xff"}}, 404},
        {"program", {{"version", "v9"}}, 404},
        {"leaderboard", {{"minimize", "time"}, {"maximize", "fps"}}, 400},
        {"result", {{"id", "%"}}, 400},
        {"result", {{"id", "0123456789"}}, 404}};
    for (const auto& [endpoint, parameters, status] : cases) {
        const Page page = site.get(endpoint, parameters);
        CHECK(page.status == status);
        CHECK(Json::parse(page.body).at("error").is_string());
    }
    for (const std::string& metric : {std::string("a\\"), std::string("\"$[\\"), std::string("a\0b", 3)}) {
        const Page page = site.get("leaderboard", {{"minimize", metric}});
        CHECK((page.status == 400 || Json::parse(page.body).at("boards").at(0).at("solutions").empty()));
    }
}

TEST_CASE("every answer forbids other sources and sniffing, and other paths are not ours") {
    const Site site;
    for (const char* path : {"/", "/assets/site.js", "/assets/style.css", "/api/v1/programs", "/api/v1/result"}) {
        const Page page = respond(site.store(), path, {}).value();
        CHECK(header(page, "Content-Security-Policy").starts_with("default-src 'none'; script-src 'self';"));
        CHECK(header(page, "X-Content-Type-Options") == "nosniff");
    }
    CHECK_FALSE(respond(site.store(), "/assets/../store.db", {}));
}

} // namespace
} // namespace paretune::web
