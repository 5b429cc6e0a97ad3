#include "support/random.hpp"
#include "tests/crowd/town.hpp"

#include <algorithm>

using namespace paretune;
using namespace paretune::testing;
using repo::Status;

namespace {

struct Ranked : Folder, Town {
    Ranked() : Town(path() / "store.db") {}

    repo::Solution solution(std::int64_t p) const {
        const std::vector<repo::Solution> all = boards().at(0).solutions;
        const auto found = std::ranges::find(all, p, p_of);
        REQUIRE(found != all.end());
        return *found;
    }
};

} // namespace

TEST_CASE_FIXTURE(Ranked, "five agree and a sixth sends a thousand odd rows: the ranking holds") {
    for (int who = 1; who <= 5; ++who) {
        trial(std::to_string(who), {{0, 3.0 * who}, {1, 1.0 * who}, {2, 1.5 * who}});
    }
    for (std::int64_t odd = 0; odd < 250; ++odd) {
        trial("sixth", {{0, 1}, {1, 50}, {2, 0.001}, {10 + odd, 1e-6}});
    }
    const repo::Board board = boards().at(0);
    CHECK(board.contributors == 6);
    CHECK(board.default_value == 6);
    CHECK(p_of(board.solutions.at(0)) == 1);
    CHECK(board.solutions[0].ratio == doctest::Approx(3));
    CHECK(board.solutions[0].votes == 6);
    CHECK(board.solutions[0].confirmations == 4);
    CHECK(board.solutions[0].worst == doctest::Approx(0.02));
    CHECK(p_of(board.solutions.at(1)) == 2);
    CHECK(board.solutions[1].ratio == doctest::Approx(2));
    CHECK(std::ranges::count_if(board.solutions, [](auto& one) { return p_of(one) >= 10; }) == 3);
}

TEST_CASE_FIXTURE(Ranked, "a ratio is to the default of its own trial, and not to a faster machine's") {
    trial("fast", {{0, 1}, {1, 0.5}});
    trial("slow", {{0, 100}, {2, 10}});
    trial("slow", {{3, 0.001}});
    const repo::Board board = boards().at(0);
    REQUIRE(board.solutions.size() == 3);
    CHECK(p_of(board.solutions[0]) == 2);
    CHECK(board.solutions[0].confirmations == 0);
    CHECK(store.find(board.solutions[0].id)->results.at(0).metrics.at("time") == 10);
    CHECK(boards({"rate", true}).at(0).solutions.at(0).ratio == doctest::Approx(10));
    CHECK(boards({"no\"such"}).at(0).solutions.empty());
}

TEST_CASE_FIXTURE(Ranked, "many machines of one contributor are one vote") {
    for (const std::int64_t units : {1, 2, 3}) {
        context.platform.compute_units = units;
        trial("one", {{0, 8}, {1, static_cast<double>(units)}});
    }
    CHECK(solution(1).votes == 1);
    CHECK(solution(1).confirmations == 0);
    CHECK(solution(1).ratio == 4);
}

TEST_CASE_FIXTURE(Ranked, "failures count against a solution, and a run cut short does not") {
    trial("a", {{0, 10}, {1, 1}, {2, 2}, {3, 5}});
    failure("b", 1, Status::wrong);
    failure("c", 1, Status::crashed);
    failure("b", 2, Status::timeout, true);
    failure("a", 2, Status::timeout);
    trial("b", {{0, 10}, {3, 4}});
    failure("c", 3, Status::build_failed);
    context.platform.device = "Other";
    failure("d", 2, Status::wrong);
    CHECK(solution(1).ratio == 0);
    CHECK(solution(1).failures == 2);
    CHECK(solution(2).failures == 0);
    CHECK(solution(3).votes == 3);
    CHECK(solution(3).ratio == 2);
    CHECK(p_of(boards({.most_solutions = 1}).at(0).solutions.at(0)) == 3);
}

TEST_CASE_FIXTURE(Ranked, "versions, datasets, sizes and drivers are kept apart, and a device's two names are not") {
    trial("a", {{0, 2}, {1, 1}});
    context.platform.reported_name = "Card by another name";
    context.dataset = "renamed";
    trial("b", {{0, 2}, {1, 1}});
    CHECK(boards().size() == 1);
    const repo::Context first = context;
    const auto vary = [&](const auto& change) {
        context = first;
        change();
        trial("a", {{0, 2}, {2, 0.1}});
    };
    vary([&] { context.fingerprint = "f2"; });
    vary([&] { context.dataset_hash = "d"; });
    vary([&] { context.sizes = {{"N", std::int64_t{256}}}; });
    vary([&] { context.platform.driver = "2"; });
    const std::vector<repo::Board> all = boards();
    CHECK(all.size() == 5);
    CHECK(std::ranges::all_of(all, [](const repo::Board& board) { return board.solutions.size() == 2; }));
    CHECK(all.front().context.platform.driver == "2");
}

TEST_CASE("the top of a ranking does not depend on how many solutions are asked for") {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        Ranked town;
        Random random(seed);
        for (int n = 0; n < 12; ++n) {
            const std::string who = std::to_string(n);
            const auto any = [&] { return static_cast<std::int64_t>(1 + random.below(8)); };
            town.trial(who, {{0, 1}, {any(), 0.2 + random.uniform()}, {any(), 0.2 + random.uniform()}});
            town.failure(who, any(), Status::wrong);
        }
        const std::vector<repo::Solution> all = town.boards({.most_solutions = 20}).at(0).solutions;
        const std::vector<repo::Solution> top = town.boards({.most_solutions = 3}).at(0).solutions;
        CHECK(std::ranges::equal(top, std::span(all).first(3), {}, &repo::Solution::id, &repo::Solution::id));
    }
}
