#include "repo/front.hpp"
#include "repo/standing.hpp"
#include "repo/store.hpp"
#include "support/random.hpp"
#include "tests/harness/fixtures.hpp"

#include <SQLiteCpp/Database.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace paretune::repo {
namespace {

namespace fs = std::filesystem;
using testing::Folder;
using testing::refusal;

const Context context{"k", "f1", "day", "d1", {{"N", std::int64_t{64}}}, {"cpu", "V", "X", "cpu-X", "PoCL 3", 2, ""}};

Result timed(std::int64_t p, double time, Stage stage = Stage::search, const std::string& reference = "") {
    return {.config = {{"P", p}},
            .samples = {{"time", {time}}},
            .metrics = {{"time", time}},
            .stage = stage,
            .reference = reference};
}

Result failed(std::int64_t p, Status status, const std::string& reference = "") {
    return {.config = {{"P", p}}, .status = status, .reference = reference};
}

std::string add(Store& store, Result result, const Context& place = context) {
    store.add(std::span(&place, 1), std::span(&result, 1));
    return result.id;
}

std::string bytes_of(const fs::path& file) {
    return read_file(file, 1 << 24);
}

TEST_CASE("a result comes back as it was stored, and adding it again changes nothing") {
    const Folder folder;
    Store store(folder.path() / "new/s.db", Store::Access::write);
    CHECK(rc::check([&](std::uint64_t seed, std::int64_t whole, bool truth) {
        Random random(seed);
        Result result = timed(whole, std::exp(50 * random.normal()), static_cast<Stage>(random.below(4)), "ref");
        result.config.insert({{"B", truth}, {"F", 2.0}, {"R", random.normal()}, {"S", std::string("'\"; é")}});
        result.status = static_cast<Status>(random.below(6));
        result.reason = *rc::gen::element<std::string>("", "a 'reason'\n\xff");
        result.samples["energy"] = {random.uniform(), 0, -1};
        result.stopped_early = result.baseline = truth;
        result.verified = !truth;
        result.deadline = random.normal();
        result.trial = "t";
        result.measured_at = whole;
        Context place = context;
        place.fingerprint = std::to_string(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));

        const std::string id = add(store, result, place);
        RC_ASSERT(add(store, result, place) == id);
        const std::vector<History> histories = store.histories(place.fingerprint);
        RC_ASSERT(histories.size() == 1U && histories[0].results.size() == 1U);
        const Result& found = histories[0].results[0];
        RC_ASSERT(result_id(histories[0].context, found) == id && found.id == id);
        RC_ASSERT(found.config == result.config && found.samples == result.samples && found.reason == result.reason);
    }));
}

TEST_CASE("an id covers what was measured, but no label or reason") {
    Context renamed = context;
    renamed.dataset = "holiday.jpg";
    Result explained = timed(1, 1);
    explained.reason = "/home/someone/k.cl:3";
    CHECK(result_id(renamed, explained) == result_id(context, timed(1, 1)));

    Context other_driver = context;
    other_driver.platform.driver = "PoCL 4";
    const std::set ids{result_id(context, timed(1, 1)), result_id(context, timed(2, 1)),
                       result_id(context, timed(1, 2)), result_id(other_driver, timed(1, 1))};
    CHECK(ids.size() == 4);
}

TEST_CASE("histories are kept apart by content, and results are found by the start of their ids") {
    const Folder folder;
    Store store(folder.path() / "s.db", Store::Access::write);
    Context renamed = context;
    renamed.dataset = "other name";
    Context larger = context;
    larger.sizes["N"] = std::int64_t{1024};
    const std::string id = add(store, timed(0, 1), larger);
    for (int p = 0; p < 20; ++p) {
        add(store, timed(p, 1), p % 2 == 0 ? context : renamed);
    }
    const std::vector<History> histories = store.histories("f1");
    REQUIRE(histories.size() == 2);
    CHECK(histories[1].results.size() == 20);
    CHECK(store.count_outdated("k", "f2") == 21);
    CHECK(store.find(id.substr(0, 10))->context.same_as(larger));
    CHECK(!store.find("xyz"));
    CHECK_CONTAINS(refusal([&] { store.find(""); }), "give more of it");
}

TEST_CASE("an impossible time is rejected, with all that came with it") {
    const Folder folder;
    Store store(folder.path() / "s.db", Store::Access::write);
    for (const double time : {0.0, -1.0, std::nan(""), HUGE_VAL}) {
        std::array results{timed(0, 1), timed(1, time)};
        CHECK_THROWS_AS(store.add(std::array{context, context}, results), RunError);
    }
    CHECK_THROWS_AS(add(store, failed(0, Status::ok)), RunError);
    CHECK(store.histories("f1").empty());
}

TEST_CASE("a newer, foreign or corrupt store is refused untouched") {
    const Folder folder;
    const fs::path file = folder.path() / "s.db";
    const auto run = [&](const char* statement) {
        SQLite::Database(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(statement);
    };
    std::string message;
    SUBCASE("newer") {
        {
            const Store store(file, Store::Access::write);
        }
        run("PRAGMA user_version = 99");
        message = "a newer Paretune wrote this store";
    }
    SUBCASE("foreign") {
        run("CREATE TABLE bookmarks (address TEXT)");
        message = "not a Paretune store";
    }
    SUBCASE("corrupt") {
        folder.write("s.db", std::string(5000, 'x'));
        message = "not a database";
    }
    const std::string before = bytes_of(file);
    for (const Store::Access access : {Store::Access::read, Store::Access::write}) {
        CHECK_CONTAINS(refusal([&] { const Store store(file, access); }), message);
    }
    CHECK(bytes_of(file) == before);
}

TEST_CASE("reading does not write, whether the store is missing, blank, writable or read-only") {
    const Folder folder;
    const fs::path file = folder.path() / "odd ?#% name.db";
    CHECK(Store(file, Store::Access::read).histories("f1").empty());
    CHECK(fs::is_empty(folder.path()));
    folder.write(file, "");
    CHECK(Store(file, Store::Access::read).histories("f1").empty());
    CHECK(bytes_of(file).empty());
    {
        Store store(file, Store::Access::write);
        add(store, timed(0, 1));
        CHECK(Store(file, Store::Access::read).histories("f1").size() == 1);
    }
    const std::string before = bytes_of(file);
    for (const fs::perms permissions : {fs::perms::owner_all, fs::perms::owner_read}) {
        fs::permissions(file, permissions);
        CHECK(Store(file, Store::Access::read).histories("f1").size() == 1);
        CHECK(bytes_of(file) == before);
        CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
    }
    CHECK_CONTAINS(refusal([&] { const Store store(file, Store::Access::write); }), "read-only");
}

TEST_CASE("one device has one name") {
    CHECK(canonical_device_name("pthread-znver4-X") == canonical_device_name("cpu-znver4-X"));
    CHECK(canonical_device_name("Fiji") == "gfx803");
    CHECK(canonical_device_name("NVIDIA H100") == "NVIDIA H100");
    CHECK(is_named(context.platform, "CPU-x"));
    CHECK(!is_named(context.platform, "gpu"));
}

TEST_CASE("which of a configuration's results stands") {
    Result cut = failed(0, Status::timeout);
    cut.stopped_early = true;
    cut.stage = Stage::second_look;
    CHECK(supersedes(timed(0, 1), timed(0, 2)));
    CHECK(!supersedes(timed(0, 2), timed(0, 1)));
    CHECK(supersedes(timed(0, 2, Stage::confirmation), timed(0, 1)));
    CHECK(!supersedes(timed(0, 1), timed(0, 2, Stage::confirmation)));
    CHECK(supersedes(failed(0, Status::crashed), timed(0, 1, Stage::confirmation)));
    CHECK(supersedes(timed(0, 1), cut));
    CHECK(!supersedes(cut, timed(0, 1)));
    CHECK(!supersedes(timed(0, 1, Stage::confirmation), failed(0, Status::wrong)));
}

TEST_CASE("a verdict falls with its reference, unless some configuration matches both") {
    std::vector history{timed(0, 1, Stage::search, "old"), failed(1, Status::wrong, "old"),
                        failed(2, Status::crashed, "old"), timed(3, 1, Stage::search, "new")};
    CHECK(standing_results(history) == std::vector<const Result*>{&history[2], &history[3]});
    history.push_back(timed(0, 2, Stage::search, "new"));
    CHECK(standing_results(history).size() == 4);
    history.back() = failed(0, Status::wrong, "new");
    CHECK(standing_results(history) == std::vector<const Result*>{&history[2], &history[3], &history[4]});
}

TEST_CASE("the front is just the points that no other beats") {
    CHECK(rc::check([](const std::vector<std::array<std::uint8_t, 3>>& drawn) {
        std::vector<Costs> points;
        points.reserve(drawn.size());
        for (const auto& [a, b, c] : drawn) {
            points.push_back({a % 5 - 2.0, b % 5 - 2.0, c % 5 - 2.0});
        }
        const std::vector<std::size_t> front = pareto_front(points);
        for (std::size_t n = 0; n < points.size(); ++n) {
            const auto beats = [&](const Costs& other) { return covers(other, points[n]) && other != points[n]; };
            const bool is_beaten = std::ranges::any_of(points, beats);
            RC_ASSERT(std::ranges::count(front, n) == (is_beaten ? 0 : 1));
            RC_ASSERT((lag(points[n], points) > 1) == is_beaten);
        }
        RC_ASSERT(std::ranges::is_sorted(front, {}, [&](std::size_t n) { return points[n][0]; }));
    }));
}

TEST_CASE("the knee, lags and advantages of fixed points") {
    const std::vector<Costs> front{{1, 1000}, {2, 200}, {10, 100}};
    CHECK(knee(front) == 1);
    CHECK(knee(std::span(front).first(1)) == 0);
    CHECK(lag({4, 600}, front) == 2);
    CHECK(lag({0.5, 2000}, front) == 0.5);
    CHECK(lag({3, 0}, std::vector<Costs>{{1, 0}}) == 3);
    CHECK(advantage(-4, -2) == 2);
    CHECK(advantage(0, 0) == 1);
    CHECK(advantage(0, 1) > 1);
}

} // namespace
} // namespace paretune::repo
