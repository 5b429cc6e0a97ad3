// Screening, confirmation and the verdict, on a simulated device whose true times are known.

#include "tests/harness/fixtures.hpp"
#include "tuner/measure/confirmation.hpp"
#include "tuner/measure/screening.hpp"
#include "tuner/measure/verdict.hpp"

#include <rapidcheck.h>

namespace paretune::measure {
namespace {

Bindings config_of(std::size_t p) {
    return {{"P", static_cast<std::int64_t>(p)}};
}

/// Runs jitter by 3%, the machine's speed drifts, and one run in twelve is disturbed and takes up to three times as
/// long.
class NoisyBench : public Bench {
public:
    NoisyBench(std::vector<double> times, std::uint64_t seed) : times_(std::move(times)), random_(seed) {}

    /// By configuration: how many of its next runs meet a burst of other work.
    std::map<Bindings, int> bursts;
    /// By configuration: how long it takes to build, give or take 20%.
    std::map<Bindings, double> build_times;
    /// How many times slower the machine is whenever finalists are compared.
    double slowness_in_trials = 1;

    const repo::Platform& platform() const override { return platform_; }
    std::size_t useful_batch() const override { return 8; }
    void prepare(std::span<const Bindings>, Purpose purpose, const RunRequest&) override {
        slowness_ = purpose == Purpose::comparison ? slowness_in_trials : 1;
    }
    std::string identity(const Bindings& config) const override { return to_text(config); }

    RunOutcome run(const Bindings& config, std::size_t, const RunRequest& request) override {
        drift_ = 0.98 * drift_ + 0.01 * random_.normal();
        const double quiet =
            slowness_ * times_[std::get<std::int64_t>(config.at("P"))] * std::exp(drift_ + 0.03 * random_.normal());
        const double disturbance = bursts[config]-- > 0 ? 4 : random_.below(12) == 0 ? 1 + 2 * random_.uniform() : 1;
        if (build_times.contains(config) && (request.rebuild || !latest_builds_.contains(config))) {
            latest_builds_[config] = build_times[config] * std::exp(0.2 * random_.normal());
        }
        // As on a GPU, nothing shows that a run was disturbed.
        return Sample{
            {{"time", quiet * disturbance}, {"build_time", latest_builds_[config]}}, quiet * disturbance, true};
    }

private:
    repo::Platform platform_;
    std::vector<double> times_;
    Random random_;
    double drift_ = 0;
    double slowness_ = 1;
    std::map<Bindings, double> latest_builds_;
};

space::Space space_of(std::size_t size) {
    space::Parameter parameter{"P"};
    for (std::size_t p = 0; p < size; ++p) {
        parameter.values.push_back(config_of(p).at("P"));
    }
    return space::Space({{parameter}, {}});
}

Goal goal_of(std::vector<program::Objective> objectives, const std::vector<std::string>& requirements = {}) {
    return {{.body = program::KernelBody()}, std::move(objectives), requirements};
}

struct Claim {
    Bindings best;
    Interval speedup;
    bool is_confirmed;
};

/// An exhaustive campaign whose default is P=0. Simulated runs take no time, so with any `seconds` at all the rounds go
/// on until they settle, and with none they stop as soon as they may.
Claim campaign(repo::Store& store, NoisyBench& bench, std::size_t size, double seconds,
               const Goal& goal = goal_of({{"time"}})) {
    Ledger ledger(goal, {repo::Context()});
    Lab lab(bench, ledger, store, config_of(0), std::nullopt);
    Screening screening(lab, space_of(size));
    std::vector<space::Point> points;
    points.reserve(size);
    for (std::uint32_t p = 0; p < size; ++p) {
        points.push_back({p});
    }
    screening.evaluate(points, [](const search::Observation&) { return true; });
    screening.take_second_looks(seconds, seconds, seconds);
    confirm_finalists(lab, seconds);
    const Verdict verdict = judge(ledger);
    REQUIRE(verdict.best != nullptr);
    return {verdict.best->config, verdict.speedup.value_or(Interval()), verdict.is_confirmed};
}

constexpr double ample = 1e6;

TEST_CASE("on equal configurations, at most one campaign in twenty claims a speed-up") {
    const testing::Folder folder;
    repo::Store store(folder.path() / "s.db", repo::Store::Access::write);
    for (const double seconds : {0.0, ample}) {
        int claims = 0;
        for (int seed = 0; seed < 100; ++seed) {
            NoisyBench bench(std::vector(10, 1e-3), seed);
            claims += campaign(store, bench, 10, seconds).speedup.low > 1 ? 1 : 0;
        }
        CHECK(claims <= 5);
    }
}

TEST_CASE("a true gain of 10% is found and lies in its interval, even after a burst on the winner's first runs") {
    const testing::Folder folder;
    repo::Store store(folder.path() / "s.db", repo::Store::Access::write);
    std::vector times(10, 1.1e-3);
    times[7] = 1e-3;
    for (const int burst : {0, 2}) {
        int found = 0;
        int covered = 0;
        for (int seed = 0; seed < 60; ++seed) {
            NoisyBench bench(times, seed);
            bench.bursts[config_of(7)] = burst;
            const auto [best, speedup, is_confirmed] = campaign(store, bench, times.size(), ample);
            found += best == config_of(7) && speedup.low > 1 ? 1 : 0;
            covered += speedup.low <= 1.1 && 1.1 <= speedup.high ? 1 : 0;
        }
        CHECK(found >= 57);
        CHECK(covered >= 57);
    }
}

TEST_CASE("noise in build times or in the variation of runs is not claimed as a gain, and a true gain is") {
    const testing::Folder folder;
    repo::Store store(folder.path() / "s.db", repo::Store::Access::write);
    const auto claims = [&](const std::string& metric, double third_build) {
        int count = 0;
        for (int seed = 0; seed < 30; ++seed) {
            NoisyBench bench(std::vector(4, 1e-3), seed);
            bench.build_times = {{config_of(0), 1}, {config_of(1), 1}, {config_of(2), third_build}, {config_of(3), 1}};
            const Claim claim = campaign(store, bench, 4, third_build == 1 ? 0 : ample, goal_of({{metric}}));
            CHECK(claim.is_confirmed);
            count += claim.speedup.low > 1 ? 1 : 0;
        }
        return count;
    };
    CHECK(claims("build_time", 1) <= 3);
    CHECK(claims("time_variation", 1) <= 3);
    CHECK(claims("build_time", 0.5) >= 28);
}

TEST_CASE("a trial that was held for time confirms nothing about build times") {
    const Goal goal = goal_of({{"build_time"}});
    Ledger ledger(goal, {repo::Context()});
    for (const std::size_t p : {0, 1}) {
        ledger.add(0, {.config = config_of(p),
                       .samples = {{"time", {1, 2, 3}}},
                       .metrics = {{"time", 2}, {"build_time", 2 - p}},
                       .stage = repo::Stage::confirmation,
                       .trial = "for time",
                       .baseline = p == 0,
                       .measured_at = 1});
    }
    const Verdict verdict = judge(ledger);
    CHECK(verdict.best->config == config_of(1));
    CHECK(!verdict.speedup);
}

TEST_CASE("with several objectives, a trial on a busier machine still confirms a winner") {
    const testing::Folder folder;
    repo::Store store(folder.path() / "s.db", repo::Store::Access::write);
    std::vector times(12, 1e-3);
    times[0] = 2e-3;
    for (int seed = 0; seed < 10; ++seed) {
        NoisyBench bench(times, seed);
        bench.slowness_in_trials = 1.5;
        CHECK(campaign(store, bench, times.size(), ample, goal_of({{"time"}, {"time_min"}})).speedup.low > 1.5);
    }
}

TEST_CASE("a ledger's front, kept as results arrive, is that of a ledger loaded afresh") {
    const Goal goal = goal_of({{"time"}, {"max_error"}}, {"max_error < 4"});
    const space::Space space = space_of(6);
    CHECK(rc::check([&](std::uint64_t seed) {
        Random random(seed);
        const std::vector<repo::Context> contexts{{.dataset_hash = "a"}, {.dataset_hash = "b"}};
        std::vector<repo::History> histories{{contexts[0]}, {contexts[1]}};
        Ledger kept(goal, contexts);
        const auto front = [](const Ledger& ledger) {
            std::set<Bindings> configs;
            for (const Entry* entry : ledger.front()) {
                configs.insert(entry->config);
            }
            return configs;
        };
        for (int step = 0; step < 40; ++step) {
            const std::size_t workload = random.below(2);
            const repo::Result result{.config = config_of(random.below(6)),
                                      .status = random.below(8) == 0 ? repo::Status::crashed : repo::Status::ok,
                                      .metrics = {{"time", 1 + random.below(5)}, {"max_error", random.below(5)}},
                                      .stage = static_cast<repo::Stage>(random.below(4))};
            histories[workload].results.push_back(result);
            kept.add(workload, result);
            if (random.below(3) == 0) {
                Ledger fresh(goal, contexts);
                fresh.load(histories, space);
                RC_ASSERT(front(kept) == front(fresh));
            }
        }
    }));
}

} // namespace
} // namespace paretune::measure
