#include "programs/kmeans/seeds.hpp"
#include "programs/reduce/dealer.hpp"
#include "programs/reduce/function.hpp"
#include "tests/harness/fixtures.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <set>

using namespace paretune;
using namespace paretune::reduce;
using namespace paretune::testing;

namespace {

/// The seconds that a pass takes on workers of these speeds, in rows a second.
double simulate(Dealer& dealer, const std::vector<double>& speeds, std::vector<Chunk>& dealt) {
    dealer.rewind();
    std::vector<double> clocks(speeds.size());
    while (true) {
        const std::size_t worker = std::ranges::min_element(clocks) - clocks.begin();
        const Chunk chunk = dealer.deal(worker);
        if (chunk.count == 0) {
            return std::ranges::max(clocks);
        }
        const double seconds = static_cast<double>(chunk.count) / speeds[worker];
        clocks[worker] += seconds;
        dealer.record(worker, chunk.count, seconds);
        dealt.push_back(chunk);
    }
}

} // namespace

TEST_CASE("the variable list gives shapes, and outputs are grouped by what updates them") {
    const Function function(Folder().write("f.cl", "#pragma reduce size N = 4\r\n"
                                                   "#pragma reduce max top[N][WIDTH] // the highest\n"
                                                   "// #pragma reduce sum unused\n"
                                                   " # pragma reduce sum total;\n"
                                                   "#pragma reduce input weights[2]\n"),
                            3, {{"N", 1}});
    CHECK(function.unpack({9, 1, 2, 3}) == Values{{"total", {9}}, {"top", {1, 2, 3}}});
    CHECK(function.pack({{"weights", {5, 6}}}) == std::vector{5.0F, 6.0F});
    CHECK_CONTAINS(refusal([&] { function.pack({}); }), "--input weights=FILE");
}

TEST_CASE("a bad variable list is refused by line") {
    for (const auto& [line, reason] : {std::pair{"mean x", "line 2: after"},
                                       {"sum x[BINS]", "BINS is no size"},
                                       {"sum x[WIDTH + 1]", "one variable on a line"},
                                       {"sum x[0]", "from 1 to"},
                                       {"sum WIDTH", "declared already"},
                                       {"sum x[65536][65536][65536][65536]", "over 8388608 numbers"},
                                       {"input x", "declares no output"}}) {
        const std::string text = fmt::format("\n#pragma reduce {}\n", line);
        CHECK_CONTAINS(refusal([&] { return Function(Folder().write("f.cl", text), 3); }), reason);
    }
}

TEST_CASE("every row is dealt once in each pass") {
    CHECK(rc::check([] {
        const auto rows = *rc::gen::inRange<std::size_t>(1, 5000);
        const auto largest = *rc::gen::inRange<std::size_t>(1, 9000);
        const std::vector<double> speeds = {1e3 * *rc::gen::inRange(1, 1000), 1e5, 1e9};
        Dealer dealer(rows, speeds.size(), largest, *rc::gen::arbitrary<bool>());
        for (int pass = 0; pass < 2; ++pass) {
            std::vector<Chunk> dealt;
            simulate(dealer, speeds, dealt);
            std::size_t next = 0;
            for (const Chunk chunk : dealt) {
                RC_ASSERT(chunk.first == next && chunk.count <= largest);
                next += chunk.count;
            }
            RC_ASSERT(next == rows);
        }
    }));
}

TEST_CASE("adaptive chunks keep unequal workers busy to the end, where uniform ones do not") {
    const std::vector speeds = {1e7, 3e5};
    const double ideal = 1e6 / (speeds[0] + speeds[1]);
    std::vector<Chunk> dealt;
    Dealer adaptive(1'000'000, 2, 250'000, false);
    CHECK(simulate(adaptive, speeds, dealt) < 1.02 * ideal);
    CHECK(dealt.size() < 50);
    Dealer uniform(1'000'000, 2, 250'000, true);
    CHECK(simulate(uniform, speeds, dealt) > 5 * ideal);
}

TEST_CASE("seeding finds each of a few distant clusters, and an empty centre moves to the one that is missed") {
    std::vector<double> sample(60);
    for (std::size_t row = 0; row < sample.size(); ++row) {
        sample[row] = (row < 54 ? 0 : row < 57 ? 1000 : 2000) + static_cast<double>(row % 3);
    }
    const kmeans::Seeds seeds(sample, 1);
    std::set<int> found;
    for (const double centre : seeds.choose(3, 7)) {
        found.insert(static_cast<int>(centre / 1000));
    }
    CHECK(found.size() == 3);
    std::vector<double> centres = {0, 1000, -500};
    CHECK(seeds.refill(centres, std::vector<std::size_t>{2}));
    CHECK(centres[2] == 2002);
}
