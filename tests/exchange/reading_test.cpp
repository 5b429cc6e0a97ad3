#include "tests/harness/fixtures.hpp"
#include "tuner/exchange/json_stream.hpp"
#include "tuner/exchange/result_file.hpp"
#include "tuner/exchange/units.hpp"

#include <rapidcheck.h>

#include <algorithm>

namespace paretune::testing {
namespace {

constexpr std::string_view cache = R"({"device_name": "GPU", "kernel_name": "k", "tune_params_keys": ["a"], "cache": {
"1": {"a": 1, "time": 12.5e-1, "times": [1.25, NaN], "good": true, "note": "\u00e9"},
"2": {"a": 2, "time": "RuntimeFailedConfig", "times": [], "none": null},
"3": {"a": 3, "time": 100}}
})";

std::size_t count_results(const Folder& folder, std::string_view text) {
    const exchange::ResultFile file = exchange::read_results(folder.write("results.json", text));
    return file.histories.empty() ? 0 : file.histories.front().results.size();
}

TEST_CASE("a cache that is cut anywhere keeps just its whole entries") {
    const Folder folder;
    const std::size_t start = cache.find('\n');
    for (std::size_t length = start; length <= cache.size(); ++length) {
        const std::string_view text = cache.substr(0, length);
        const auto closed = static_cast<std::size_t>(std::ranges::count(text.substr(start), '}'));
        CHECK_MESSAGE(count_results(folder, text) == std::min<std::size_t>(closed, 3), text);
    }
    CHECK_CONTAINS(refusal([&] { count_results(folder, cache.substr(0, start - 12)); }), "stops short");
}

TEST_CASE("a damaged file is read or refused by name") {
    const Folder folder;
    CHECK(rc::check([&] {
        std::string text(cache);
        for (int edits = 0; edits < 2; ++edits) {
            text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
                *rc::gen::elementOf(std::string("{}[]\",:-0e \xFF"));
        }
        const std::string outcome = refusal([&] { count_results(folder, text); });
        RC_ASSERT(outcome == "accepted" || outcome.find("results.json") != std::string::npos);
    }));
}

TEST_CASE("values survive the end of a buffer, and nothing of one entry shows in the next") {
    std::string text = "[";
    for (int index = 0; index < 5000; ++index) {
        text += fmt::format(R"({{"list": [{0}, {0}.5], "word": "w{0}"}}, {{"list": {0}}},)", index);
    }
    int seen = 0;
    bool is_right = true;
    const auto read = [&](const exchange::Value& entry) {
        const int index = seen / 2;
        const bool is_long = seen++ % 2 == 0;
        is_right = is_right && entry["list"].one_or_more().back().number() == index + (is_long ? 0.5 : 0) &&
                   entry["word"].text() == (is_long ? fmt::format("w{}", index) : "");
    };
    text += "]";
    exchange::scan_json("text", exchange::bytes_of(text),
                        [&](const exchange::Value&, std::string_view) { return read; });
    CHECK(is_right);
    CHECK(seen == 10'000);
}

TEST_CASE("timestamps are read in every tool's spelling") {
    constexpr std::int64_t moment = 1'720'596'996'000'000;
    CHECK(exchange::parse_timestamp("2024-07-10 07:36:36 UTC") == moment);
    CHECK(exchange::parse_timestamp("2024-07-10T09:06:36.25+01:30") == moment + 250'000);
    CHECK(exchange::parse_timestamp("2024-07-10T05:36:36-02") == moment);
    CHECK(exchange::parse_timestamp(exchange::timestamp_text(moment + 7)) == moment + 7);
    CHECK(exchange::parse_timestamp("10/07/2024 07:36:36") == 0);
}

} // namespace
} // namespace paretune::testing
