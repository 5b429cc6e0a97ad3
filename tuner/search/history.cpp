#include "tuner/search/history.hpp"

#include "repo/front.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>

namespace paretune::search {
namespace {

repo::Costs costs_of(const Problem& problem, const Trial& trial) {
    repo::Costs costs(problem.maximize.size());
    std::ranges::transform(problem.maximize, trial.outcome->values, costs.begin(),
                           [](bool maximize, double value) { return maximize ? -value : value; });
    return costs;
}

std::optional<double> value_of(const Trial& trial, Outcome::Kind kind, std::size_t metric) {
    const auto& outcome = trial.outcome;
    const bool known =
        outcome && outcome->kind == kind && metric < outcome->values.size() && std::isfinite(outcome->values[metric]);
    return known ? std::optional(outcome->values[metric]) : std::nullopt;
}

std::vector<double> measured_values(const Trials& trials, std::size_t metric) {
    std::vector<double> values;
    for (const Trial* trial : trials) {
        if (const auto value = value_of(*trial, Outcome::Kind::measured, metric)) {
            values.push_back(*value);
        }
    }
    return values;
}

Scale scale_of(const Problem& problem, const std::vector<double>& values, const Trials& front, std::size_t metric) {
    const Scale::Aim aim = metric >= problem.maximize.size() ? Scale::Aim::none
                           : problem.maximize[metric]        ? Scale::Aim::maximize
                                                             : Scale::Aim::minimize;
    return {values, measured_values(front, metric), aim};
}

} // namespace

Trial make_trial(const Problem& problem, Observation observation) {
    Trial trial{.point = std::move(observation.point), .outcome = std::move(observation.outcome)};
    for (std::size_t objective = 0; objective < problem.maximize.size(); ++objective) {
        if (!value_of(trial, trial.outcome->kind, objective)) {
            trial.outcome = Outcome{};
        }
    }
    trial.usable = trial.outcome->kind == Outcome::Kind::measured &&
                   (!problem.acceptable || problem.acceptable(trial.point, trial.outcome->values));
    return trial;
}

Trials front_of(const Problem& problem, const Trials& trials) {
    Trials usable;
    std::vector<repo::Costs> costs;
    for (const Trial* trial : trials) {
        if (trial->usable) {
            usable.push_back(trial);
            costs.push_back(costs_of(problem, *trial));
        }
    }
    Trials front;
    const repo::Costs* last = nullptr;
    for (const std::size_t index : repo::pareto_front(costs)) {
        if (last == nullptr || costs[index] != *last) {
            front.push_back(usable[index]);
        }
        last = &costs[index];
    }
    return front;
}

Scores score_trials(const Problem& problem, const Trials& trials, const Trials& front, std::size_t metric) {
    std::vector<double> measured = measured_values(trials, metric);
    Scores scores{.scale = scale_of(problem, measured, front, metric)};
    for (double& value : measured) {
        value = scores.scale.score(value);
    }
    const auto told = static_cast<double>(std::ranges::count_if(trials, [](auto* trial) { return !!trial->outcome; }));

    // A failure gets a low but ordinary score, because the best points often lie next to those that fail.
    // The more common failures are, the more it matters to learn where they are, and the lower they score.
    const bool is_objective = metric < problem.maximize.size();
    float failure = 0;
    if (!measured.empty()) {
        const double success = static_cast<double>(measured.size()) / told;
        failure = static_cast<float>(is_objective ? quantile(measured, 0.25F) * success : quantile(measured, 0.5));
    }
    double sum = 0;
    double squares = 0;
    for (const Trial* trial : trials) {
        if (!trial->outcome) {
            scores.values.push_back(std::numeric_limits<float>::quiet_NaN());
            continue;
        }
        float score = failure;
        if (const auto value = value_of(*trial, Outcome::Kind::measured, metric)) {
            score = scores.scale.score(*value);
        } else if (const auto bound = value_of(*trial, Outcome::Kind::cut_short, metric)) {
            score = std::min(failure, scores.scale.score(*bound));
        }
        scores.values.push_back(score);
        sum += score;
        squares += static_cast<double>(score) * score;
    }
    if (told > 0) {
        scores.mean = static_cast<float>(sum / told);
        scores.variance = static_cast<float>(std::max(0.0, squares / told - sum * sum / told / told));
    }
    return scores;
}

Trials ranked(const Problem& problem, const Trials& trials) {
    const Trials front = front_of(problem, trials);
    const std::size_t objectives = problem.maximize.size();
    std::vector<Scale> scales(objectives);
    for (std::size_t objective = 0; objective < objectives; ++objective) {
        scales[objective] = scale_of(problem, measured_values(trials, objective), front, objective);
    }
    const auto scores_of = [&](const Trial* trial) {
        std::vector<float> scores(objectives);
        std::ranges::transform(scales, trial->outcome->values, scores.begin(), &Scale::score);
        return scores;
    };
    std::vector<std::vector<float>> leaders(front.size());
    std::ranges::transform(front, leaders.begin(), scores_of);

    // The lag is what a trial must gain in every objective to leave the region that the front dominates.
    std::vector<std::pair<float, std::size_t>> lags;
    for (std::size_t index = 0; index < trials.size(); ++index) {
        if (!trials[index]->usable) {
            continue;
        }
        const std::vector<float> scores = scores_of(trials[index]);
        float lag = 0;
        for (const std::vector<float>& leader : leaders) {
            float lead = 1;
            for (std::size_t objective = 0; objective < objectives; ++objective) {
                lead = std::min(lead, leader[objective] - scores[objective]);
            }
            lag = std::max(lag, lead);
        }
        lags.emplace_back(lag, index);
    }
    std::ranges::sort(lags);
    Trials result(lags.size());
    std::ranges::transform(lags, result.begin(), [&](const auto& lag) { return trials[lag.second]; });
    return result;
}

Trials most_telling(const Problem& problem, Trials trials, std::size_t limit, Random& random) {
    if (trials.size() <= limit) {
        return trials;
    }
    std::unordered_set<const Trial*> chosen(trials.end() - static_cast<std::ptrdiff_t>(limit / 4), trials.end());
    const auto fill_from = [&](const Trials& source, std::size_t size) {
        for (auto next = source.begin(); next != source.end() && chosen.size() < size; ++next) {
            chosen.insert(*next);
        }
    };
    fill_from(ranked(problem, trials), limit * 5 / 8);
    Trials shuffled = trials;
    random.shuffle(shuffled);
    fill_from(shuffled, limit);
    std::erase_if(trials, [&](const Trial* trial) { return !chosen.contains(trial); });
    return trials;
}

bool has_advanced(const Problem& problem, const Trials& trials, std::size_t count) {
    const auto recent = trials.end() - static_cast<std::ptrdiff_t>(count);
    const Trials before = front_of(problem, {trials.begin(), recent});
    const Trials after = front_of(problem, {recent, trials.end()});
    std::vector<double> typical;
    for (std::size_t objective = 0; objective < problem.maximize.size() && !after.empty(); ++objective) {
        typical.push_back(quantile(measured_values(trials, objective), 0.5));
    }
    return std::ranges::any_of(after, [&](const Trial* trial) {
        // 2 % is about what noise gives. Where all values lie close together, less than that is progress.
        repo::Costs costs = costs_of(problem, *trial);
        for (std::size_t objective = 0; objective < costs.size(); ++objective) {
            const double value = trial->outcome->values[objective];
            costs[objective] += std::min(0.02 * std::abs(value), 0.5 * std::abs(value - typical[objective]));
        }
        return std::ranges::none_of(before,
                                    [&](const Trial* on) { return repo::covers(costs_of(problem, *on), costs); });
    });
}

} // namespace paretune::search
