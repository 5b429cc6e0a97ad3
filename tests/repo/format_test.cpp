#include "repo/json_text.hpp"
#include "repo/result_json.hpp"
#include "repo/store.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"
#include "tests/harness/fixtures.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <rapidcheck.h>

#include <cmath>

// What released versions wrote must keep its meaning.

namespace paretune::repo {
namespace {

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

/// Every column of every result, with its context's.
std::vector<std::string> first_format_rows(SQLite::Database& database) {
    SQLite::Statement row(database, "SELECT results.*, fingerprint, program, dataset, dataset_hash, sizes, platform "
                                    "FROM results JOIN contexts USING (context) ORDER BY sequence");
    std::vector<std::string> cells;
    while (row.executeStep()) {
        for (int column = 0; column < row.getColumnCount(); ++column) {
            cells.push_back(row.getColumn(column));
        }
    }
    return cells;
}

// The store code of commit 609a658 wrote format1.db. It holds part of a campaign of `histogram`, with its trial, a
// timeout, and a result with awkward values.
TEST_CASE("a store of the first format opens whole: unchanged for reading, and migrated for writing") {
    const testing::Folder folder;
    const std::string released = read_file(testing::source_folder() / "tests/repo/format1.db", 1 << 24);
    const std::filesystem::path file = folder.write("old.db", released);
    SQLite::Database untouched(folder.write("copy.db", released).string(), SQLite::OPEN_READWRITE);
    REQUIRE(untouched.execAndGet("PRAGMA user_version").getInt() == 1);
    const auto check_whole = [&](const Store& store) {
        CHECK(first_format_rows(store.database()) == first_format_rows(untouched));
        std::vector<History> histories = store.histories(store.contexts({.origin = Origin::Kind::local}));
        REQUIRE(histories.size() == 1);
        CHECK(histories[0].results.size() == untouched.execAndGet("SELECT count(*) FROM results").getUInt());
        // An id covers all that was measured, so each is read as it was written.
        for (const Result& result : histories[0].results) {
            CHECK(result.id == result_id(histories[0].context, result));
        }
        CHECK(histories[0].results.back().reason == "it ran for over 0.25 s");
        return histories[0];
    };
    check_whole(Store(file, Store::Access::read));
    CHECK(read_file(file, 1 << 24) == released);

    Store store(file, Store::Access::write);
    History history = check_whole(store);
    history.results.push_back(history.results.back());
    ++history.results.back().measured_at;
    CHECK(store.add(std::span(&history.context, 1), history.results) == 1);
    CHECK(store.contexts({}).size() == 1);
    CHECK(store.database().execAndGet("PRAGMA integrity_check").getString() == "ok");
}

} // namespace
} // namespace paretune::repo
