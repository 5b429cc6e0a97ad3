#include "tuner/recorded/simulation.hpp"

#include "support/stopwatch.hpp"
#include "tuner/campaign/loop.hpp"

#include <algorithm>
#include <utility>

namespace paretune::recorded {

class Simulation::Lookup final : public measure::Evaluator {
public:
    Lookup(const Simulation& simulation, std::size_t batch, Run& run)
        : simulation_(simulation), batch_(batch), run_(run) {}

    std::size_t useful_batch(double /*seconds*/) const override { return batch_; }

    void evaluate(std::span<const space::Point> points, const Listener& listener) override {
        // Looking up takes no time to speak of, so all that passes between two calls is the strategy's.
        const double before = std::exchange(run_.choosing_seconds, clock_.seconds());
        run_.slowest_seconds = std::max(run_.slowest_seconds, run_.choosing_seconds - before);
        for (const space::Point& point : points) {
            const search::Trial& trial = simulation_.trials_.at(point);
            run_.trials.push_back(&trial);
            if (!listener({point, *trial.outcome})) {
                return;
            }
        }
    }

private:
    const Simulation& simulation_;
    std::size_t batch_;
    Run& run_;
    Stopwatch clock_;
};

Simulation::Simulation(RecordedProblem recorded)
    : problem_(std::move(recorded.problem)), regret_(problem_, index(std::move(recorded.observations))) {}

search::Trials Simulation::index(std::vector<search::Observation> observations) {
    search::Trials all;
    for (search::Observation& observation : observations) {
        search::Trial& trial = trials_[observation.point];
        trial = search::make_trial(problem_, std::move(observation));
        all.push_back(&trial);
    }
    if (std::ranges::none_of(all, &search::Trial::usable)) {
        throw RunError("none of the {} recorded configurations has the objectives{}, so there is nothing to find",
                       all.size(), problem_.acceptable ? " and meets the requirements" : "");
    }
    return all;
}

Run Simulation::run(const Settings& settings) const {
    search::Problem problem = problem_;
    problem.budget = settings.budget;
    problem.seed = settings.seed;
    const Stopwatch clock;
    const auto strategy = search::make_strategy(settings.strategy, std::move(problem));
    Run run{.setup_seconds = clock.seconds()};
    Lookup lookup(*this, settings.batch, run);
    campaign::run_loop(*strategy, lookup, {.configurations = settings.budget}, 0, [](const search::Observation&) {});
    return run;
}

} // namespace paretune::recorded
