#pragma once

#include "tuner/recorded/problem.hpp"
#include "tuner/recorded/regret.hpp"
#include "tuner/search/ledger.hpp"

#include <unordered_map>

namespace paretune::recorded {

struct Settings {
    std::string strategy;
    std::optional<std::size_t> budget;
    /// The most configurations to ask for before any of them is told.
    std::size_t batch = 1;
    std::uint64_t seed = 0;
};

struct Run {
    /// In the order tried. They belong to the simulation.
    search::Trials trials;
    /// What the strategy took before it could be asked, for all its choices, and for its slowest batch.
    double setup_seconds = 0;
    double choosing_seconds = 0;
    double slowest_seconds = 0;
};

/// Campaigns in which outcomes are looked up instead of measured.
class Simulation {
public:
    /// Throws RunError if no configuration is usable.
    explicit Simulation(RecordedProblem recorded);
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    const search::Problem& problem() const { return problem_; }
    const Regret& regret() const { return regret_; }

    Run run(const Settings& settings) const;

private:
    class Lookup;

    search::Trials index(std::vector<search::Observation> observations);

    search::Problem problem_;
    std::unordered_map<space::Point, search::Trial, search::PointHash> trials_;
    Regret regret_;
};

} // namespace paretune::recorded
