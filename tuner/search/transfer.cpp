#include "tuner/search/transfer.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::search {
namespace {

constexpr std::size_t most_devices = 8;
constexpr std::size_t most_modelled = 256;
constexpr int fit_steps = 24;
constexpr std::size_t favourites_per_device = 64;

/// The largest priors, without points that are not valid here.
std::vector<std::vector<Trial>> largest_priors(const Problem& problem) {
    std::vector<std::vector<Trial>> devices;
    for (const Prior& prior : problem.priors) {
        devices.emplace_back();
        for (const Observation& observation : prior) {
            if (problem.space.contains(observation.point)) {
                devices.back().push_back(make_trial(problem, observation));
            }
        }
    }
    std::ranges::stable_sort(devices, std::greater(), &std::vector<Trial>::size);
    devices.resize(std::min(devices.size(), most_devices));
    return devices;
}

} // namespace

Transfer::Transfer(const Problem& problem) : encoding_(problem.space.parameters()) {
    // A stream of its own, so that priors found useless leave the search exactly as it is without them.
    Random random(~problem.seed);
    for (const std::vector<Trial>& device : largest_priors(problem)) {
        Trials trials;
        std::size_t metrics = 0;
        for (const Trial& trial : device) {
            trials.push_back(&trial);
            metrics = std::max(metrics, trial.outcome->values.size());
        }
        random.shuffle(trials);
        Trials sample = most_telling(problem, trials, most_modelled, random);
        bool is_informative = false;
        for (std::size_t metric = 0; metric < metrics; ++metric) {
            is_informative |= learn(problem, trials, sample, metric);
        }
        if (is_informative) {
            const Trials best = ranked(problem, trials);
            for (std::size_t place = 0; place < std::min(best.size(), favourites_per_device); ++place) {
                favourites_.push_back(best[place]->point);
            }
        }
    }
}

bool Transfer::learn(const Problem& problem, const Trials& trials, const Trials& sample, std::size_t metric) {
    const Scores scores = score_trials(problem, trials, front_of(problem, trials), metric);
    if (scores.variance < 1e-10F) {
        return false;
    }
    Hint hint{.metric = metric, .variance = scores.variance};
    for (std::size_t index = 0; index < trials.size(); ++index) {
        hint.measured[trials[index]->point] = scores.values[index] - scores.mean;
    }
    FeatureTable points;
    std::vector<float> values;
    for (const Trial* trial : sample) {
        points.push(encoding_.features(trial->point));
        values.push_back(hint.measured[trial->point]);
    }
    const Amplitude amplitude{.variance = scores.variance, .weight = 1};
    const CovariancePrior& prior = encoding_.prior();
    hint.model = Process(fit_covariance(prior, prior.centre, points, values, amplitude, fit_steps));
    for (std::size_t row = 0; row < points.size(); ++row) {
        hint.model.add(points.at(row));
    }
    hint.model.condition(values, amplitude);

    // Results that cannot even predict each other will not predict another device.
    constexpr std::size_t enough_to_judge = 40;
    if (sample.size() >= enough_to_judge && hint.model.explained() < 0.05F) {
        return false;
    }
    if (metric < problem.maximize.size()) {
        objective_hints_.push_back(prior.groups.size() + hints_.size());
    }
    hints_.push_back(std::move(hint));
    return true;
}

Features Transfer::features(const space::Point& point) const {
    Features result = encoding_.features(point);
    for (const Hint& hint : hints_) {
        const auto found = hint.measured.find(point);
        result.push_back(found == hint.measured.end() ? hint.model.mean_at(result) : found->second);
    }
    return result;
}

Expectation Transfer::expectation(std::size_t metric) const {
    Expectation result{.prior = encoding_.prior()};
    std::vector<Term>& terms = result.prior.centre.terms;
    const std::vector<Term>& plain = encoding_.prior().centre.terms;
    const auto count = static_cast<float>(std::ranges::count(hints_, metric, &Hint::metric));
    for (const Hint& hint : hints_) {
        result.prior.groups.push_back(terms.size());
        if (hint.metric != metric) {
            terms.emplace_back();
            continue;
        }
        result.hints.push_back(terms.size());
        result.variance += hint.variance / count;
        terms.push_back({.weight = 2 / count, .effect = 20 / count});
        // The parameters that mattered there are likely to matter here.
        const auto nudge = [&](float there, float usual) {
            return usual > 0 ? std::pow(there / usual, 0.5F / count) : 1;
        };
        for (std::size_t term = 0; term < plain.size(); ++term) {
            terms[term].weight *= nudge(hint.model.covariance().terms[term].weight, plain[term].weight);
            terms[term].effect *= nudge(hint.model.covariance().terms[term].effect, plain[term].effect);
        }
    }
    return result;
}

} // namespace paretune::search
