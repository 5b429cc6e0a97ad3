#pragma once

#include "repo/ranking.hpp"
#include "support/hash.hpp"
#include "tests/harness/fixtures.hpp"

namespace paretune::testing {

/// A store of other people's trials of a program with the one parameter P, whose default is 0.
class Town {
public:
    explicit Town(const std::filesystem::path& file) : store(file, repo::Store::Access::write) {}

    /// Later trials are made in this.
    repo::Context context{
        .program = "p", .fingerprint = "f1", .platform = {.kind = "gpu", .device = "Card", .driver = "1"}};
    repo::Store store;

    /// `times` are by P.
    void trial(const std::string& who, const std::map<std::int64_t, double>& times) {
        const std::string trial = unique_id();
        for (const auto& [p, time] : times) {
            add(who, {.config = {{"P", p}},
                      .samples = {{"time", {time}}},
                      .metrics = {{"time", time}, {"rate", 1 / time}},
                      .stage = repo::Stage::confirmation,
                      .trial = trial,
                      .baseline = p == 0});
        }
    }

    void failure(const std::string& who, std::int64_t p, repo::Status status, bool stopped_early = false) {
        add(who, {.config = {{"P", p}}, .status = status, .stopped_early = stopped_early});
    }

    std::vector<repo::Board> boards(const repo::RankingQuery& query = {}) const {
        return rank(store, store.contexts({}), query);
    }

private:
    void add(const std::string& who, repo::Result result) {
        context.origin = {repo::Origin::Kind::pulled, who};
        result.measured_at = ++clock_;
        store.add(std::span(&context, 1), std::span(&result, 1));
    }

    std::int64_t clock_ = 0;
};

inline std::int64_t p_of(const repo::Solution& solution) {
    return std::get<std::int64_t>(solution.config.at("P"));
}

} // namespace paretune::testing
