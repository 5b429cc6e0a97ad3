#include "repo/json_text.hpp"
#include "repo/result_json.hpp"
#include "repo/store.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"
#include "tests/harness/fixtures.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <rapidcheck.h>

#include <cmath>

// What released versions wrote must keep its meaning.

namespace paretune::repo {
namespace {

constexpr const char* first_format = R"(
    PRAGMA journal_mode = WAL;
    PRAGMA application_id = 1347702341;
    PRAGMA user_version = 1;
    CREATE TABLE contexts (
        context INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL, program TEXT NOT NULL, dataset TEXT NOT NULL,
        dataset_hash TEXT NOT NULL, sizes TEXT NOT NULL, platform TEXT NOT NULL,
        UNIQUE (fingerprint, program, dataset, dataset_hash, sizes, platform));
    CREATE TABLE results (
        sequence INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        context INTEGER NOT NULL REFERENCES contexts, config TEXT NOT NULL, status TEXT NOT NULL,
        reason TEXT NOT NULL, samples TEXT NOT NULL, metrics TEXT NOT NULL, stage TEXT NOT NULL,
        stopped_early INTEGER NOT NULL, deadline REAL NOT NULL, verified INTEGER NOT NULL, reference TEXT NOT NULL,
        trial TEXT NOT NULL, baseline INTEGER NOT NULL, measured_at INTEGER NOT NULL);
    CREATE INDEX results_by_context ON results (context);
)";

/// The id by a general MessagePack library.
std::string library_id(const Context& context, const Result& result) {
    const Json record{{"program", context.program},
                      {"fingerprint", context.fingerprint},
                      {"dataset_hash", context.dataset_hash},
                      {"sizes", context.sizes},
                      {"platform", context.platform},
                      {"config", result.config},
                      {"status", name_of(result.status)},
                      {"samples", result.samples},
                      {"metrics", result.metrics},
                      {"stage", name_of(result.stage)},
                      {"stopped_early", result.stopped_early},
                      {"deadline", result.deadline},
                      {"verified", result.verified},
                      {"reference", result.reference},
                      {"trial", result.trial},
                      {"baseline", result.baseline},
                      {"measured_at", result.measured_at}};
    std::string bytes;
    Json::to_msgpack(record, bytes);
    return content_hash(bytes);
}

const Context old_context{"k", "f1", "day", "d1", {{"x", 0.1}}, {"cpu", "V", "X", "cpu-X", "PoCL 3", 2, ""}};

TEST_CASE("ids and stored text agree with a general library, at the edge of every width") {
    CHECK(rc::check([](std::uint64_t seed, const std::string& text) {
        Random random(seed);
        const auto edge = [&](int bits) { return (std::int64_t{1} << random.below(bits)) - 1 + random.below(3); };
        Result result{.deadline = -0.0, .measured_at = static_cast<std::int64_t>(edge(63))};
        result.config = {{"text" + text, text}, {"long", std::string(edge(17), 'x')}, {"B", seed % 2 == 0}};
        for (auto n = edge(7); n > 0; --n) {
            result.config[fmt::format("P{}", n)] = static_cast<std::int64_t>(n % 2 == 0 ? edge(63) : -edge(63));
            result.samples["time"].push_back(std::ldexp(n, static_cast<int>(random.below(400)) - 200));
        }
        result.config["F"] = result.metrics["m"] = std::exp(100 * random.normal());
        RC_ASSERT(result_id(old_context, result) == library_id(old_context, result));
        RC_ASSERT(json_text(result.config) == dump(result.config));
        RC_ASSERT(Json::parse(json_text(result.samples)).get<Samples>() == result.samples);
    }));
    CHECK(json_text(std::vector{-0.0, 3.0, 1e-7}) == "[-0.0,3.0,1e-07]");
}

TEST_CASE("a store of the first format opens whole: unchanged for reading, and migrated for writing") {
    const testing::Folder folder;
    const std::filesystem::path file = folder.path() / "old.db";
    std::vector<Result> results;
    {
        SQLite::Database old(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
        old.exec(first_format);
        old.exec(fmt::format("INSERT INTO contexts VALUES (7, 'f1', 'k', 'day', 'd1', '{}', '{}')",
                             dump(old_context.sizes), dump(old_context.platform)));
        for (std::int64_t p = 1; p <= 3; ++p) {
            const double time = 0.1 * static_cast<double>(p);
            const Result& result = results.emplace_back(Result{
                .config = {{"P", p}}, .samples = {{"time", {time}}}, .metrics = {{"time", time}}, .measured_at = p});
            SQLite::Statement insert(old, "INSERT INTO results VALUES (NULL, ?, 7, ?, 'ok', 'why', ?, ?, 'search', 0, "
                                          "0, 0, '', '', 0, ?)");
            SQLite::bind(insert, library_id(old_context, result), dump(result.config), dump(result.samples),
                         dump(result.metrics), p);
            insert.exec();
        }
    }
    const auto check_whole = [&](const Store& store) {
        const std::vector<History> histories = store.histories("f1");
        REQUIRE(histories.size() == 1);
        CHECK(histories[0].context.same_as(old_context));
        CHECK(histories[0].context.dataset == "day");
        REQUIRE(histories[0].results.size() == results.size());
        for (std::size_t n = 0; n < results.size(); ++n) {
            CHECK(histories[0].results[n].id == result_id(old_context, results[n]));
            CHECK(histories[0].results[n].samples == results[n].samples);
        }
        CHECK(histories[0].results[0].reason == "why");
    };
    const std::string before = read_file(file, 1 << 24);
    check_whole(Store(file, Store::Access::read));
    CHECK(read_file(file, 1 << 24) == before);

    Store store(file, Store::Access::write);
    check_whole(store);
    results.push_back(results.back());
    results.back().measured_at = 4;
    CHECK(store.add(std::span(&old_context, 1), results) == 1);
    CHECK(store.contexts({}).size() == 1);
    check_whole(Store(file, Store::Access::read));
    CHECK(store.database().execAndGet("PRAGMA integrity_check").getString() == "ok");
}

} // namespace
} // namespace paretune::repo
