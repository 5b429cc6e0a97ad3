#include "tuner/search/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace paretune::search {
namespace {

/// A fit costs the cube of this.
constexpr std::size_t most_trials = 320;
constexpr std::size_t most_between_fits = 48;
constexpr int steps_afresh = 12;
constexpr int steps_onward = 5;

/// Of a front more intricate than this, only the leading points count.
constexpr std::size_t most_boxes = 400;

/// Scenarios come in rounds, each of which spans the whole range of every metric.
constexpr std::size_t scenario_rounds = 6;
constexpr std::size_t round_size = 8;

} // namespace

Model::Model(const Problem& problem, const Transfer& transfer, Random& random)
    : problem_(problem), transfer_(transfer), random_(random), scenarios_(scenario_rounds * round_size),
      frontier_(problem.maximize.size()) {
    add_metrics(problem.maximize.size());
}

// The scenarios are a Latin hypercube over the logistic distribution.
// Its tails are wider than the normal's, which suits a model that has seen little.
void Model::add_metrics(std::size_t count) {
    while (surrogates_.size() < count) {
        surrogates_.emplace_back(transfer_.expectation(surrogates_.size()));
        std::vector<std::size_t> strata(round_size);
        std::iota(strata.begin(), strata.end(), 0);
        for (std::size_t round = 0; round < scenario_rounds; ++round) {
            random_.shuffle(strata);
            for (std::size_t place = 0; place < round_size; ++place) {
                const std::size_t within = 2 * strata[place] < round_size ? round : scenario_rounds - 1 - round;
                const float share = (static_cast<float>(strata[place] * scenario_rounds + within) + 0.5F) /
                                    static_cast<float>(scenarios_.size());
                scenarios_[round * round_size + place].push_back(0.6F * std::log(share / (1 - share)));
            }
        }
    }
}

void Model::update(const Trials& trials, float ambition) {
    const auto told = static_cast<std::size_t>(std::ranges::count_if(trials, [](auto* one) { return !!one->outcome; }));
    const std::size_t fresh = told - told_at_fit_;
    const bool refits = fresh > std::min(told_at_fit_ / 10, most_between_fits) ||
                        trials_.size() + trials.size() - seen_ > most_trials + 2 * most_between_fits;
    if (refits) {
        trials_ = most_telling(problem_, trials, most_trials, random_);
        features_.clear();
        told_at_fit_ = told;
    } else {
        trials_.insert(trials_.end(), trials.begin() + static_cast<std::ptrdiff_t>(seen_), trials.end());
    }
    seen_ = trials.size();
    while (features_.size() < trials_.size()) {
        features_.push_back(transfer_.features(trials_[features_.size()]->point));
    }
    for (const Trial* trial : trials) {
        if (problem_.acceptable && trial->outcome && trial->outcome->kind == Outcome::Kind::measured) {
            add_metrics(trial->outcome->values.size());
        }
    }

    const Trials front = front_of(problem_, trials_);
    has_front_ = !front.empty();
    std::vector<std::vector<float>> completed;
    std::vector<float> margins;
    for (Surrogate& surrogate : surrogates_) {
        const Scores scores = score_trials(problem_, trials_, front, completed.size());
        if (refits) {
            surrogate.refit(features_, scores, 3 * fresh > told ? steps_afresh : steps_onward);
        }
        completed.push_back(surrogate.update(features_, scores));
        margins.push_back(ambition * std::sqrt(scores.variance));
    }
    find_frontier(completed, margins);
}

// Points in flight count with their predicted scores, so that a batch does not chase one gain many times.
void Model::find_frontier(std::span<const std::vector<float>> scores, std::span<const float> margins) {
    const std::size_t objectives = problem_.maximize.size();
    std::vector<std::vector<float>> points;
    std::vector<double> values(surrogates_.size());
    for (std::size_t row = 0; row < trials_.size(); ++row) {
        bool counts = trials_[row]->usable;
        if (!trials_[row]->outcome) {
            for (std::size_t metric = 0; metric < values.size(); ++metric) {
                values[metric] = surrogates_[metric].scale().value(scores[metric][row]);
            }
            counts = !problem_.acceptable || (has_front_ && problem_.acceptable(trials_[row]->point, values));
        }
        if (counts) {
            points.emplace_back(objectives);
            for (std::size_t objective = 0; objective < objectives; ++objective) {
                points.back()[objective] = scores[objective][row] + margins[objective];
            }
        }
    }
    // In this order no point is dominated by a later one.
    std::ranges::stable_sort(points, std::greater(),
                             [](const auto& point) { return std::accumulate(point.begin(), point.end(), 0.F); });
    frontier_ = Frontier(objectives);
    for (auto point = points.begin(); point != points.end() && frontier_.boxes() < most_boxes; ++point) {
        frontier_.add(*point);
    }
}

std::vector<Belief> Model::predict(const FeatureTable& candidates, std::size_t block) {
    std::vector<Belief> beliefs;
    beliefs.reserve(surrogates_.size());
    for (Surrogate& surrogate : surrogates_) {
        beliefs.push_back(surrogate.predict(candidates, block));
    }
    return beliefs;
}

void Model::forget_candidates() {
    std::ranges::for_each(surrogates_, &Surrogate::forget_candidates);
}

float Model::acceptance(const space::Point& point, std::span<const Belief> beliefs, std::size_t lane) const {
    std::vector<float> scores(beliefs.size());
    std::vector<double> values(beliefs.size());
    const auto is_accepted = [&](const Scenario& scenario, float reach) {
        for (std::size_t metric = 0; metric < beliefs.size(); ++metric) {
            const Belief& belief = beliefs[metric];
            scores[metric] = belief.mean[lane] + reach * scenario[metric] * belief.deviation[lane];
            values[metric] = surrogates_[metric].scale().value(scores[metric]);
        }
        return problem_.acceptable(point, values);
    };
    float accepted = 0;
    float gain = 0;
    float accepted_gain = 0;
    for (std::size_t index = 0; index < scenarios_.size() && (index < round_size || accepted > 0); ++index) {
        const bool passes = is_accepted(scenarios_[index], 1);
        const float gained = has_front_ ? frontier_.gain(scores) : 0;
        accepted += passes ? 1 : 0;
        gain += gained;
        accepted_gain += passes ? gained : 0;
    }
    const auto count = static_cast<float>(scenarios_.size());
    if (accepted > 0) {
        // The plain chance, lowered if the bounds cut off just the scenarios that gain.
        float chance = accepted / count;
        if (gain > 0) {
            chance = std::min(chance, 2 * accepted_gain / gain + chance / 4);
        }
        // Squared, because the candidates that promise most are those on which the model errs most.
        return chance * chance;
    }
    // Nothing known is acceptable, nor likely to be: prefer what the least stretch of the imagination would admit.
    for (float reach = 2; !has_front_ && reach <= 8; reach *= 2) {
        if (std::any_of(scenarios_.begin(), scenarios_.begin() + round_size,
                        [&](const Scenario& scenario) { return is_accepted(scenario, reach); })) {
            return 1 / (count * count * reach * reach * reach);
        }
    }
    return 1e-8F;
}

std::vector<float> Model::indifference() const {
    std::vector<float> result(problem_.space.parameters().size());
    for (const Surrogate& surrogate : surrogates_) {
        std::ranges::transform(result, transfer_.encoding().shares(surrogate.covariance()), result.begin(),
                               [](float most, float share) { return std::max(most, share); });
    }
    for (float& value : result) {
        value = 1 / (1 + std::pow(value * static_cast<float>(result.size()) / 2, 2.F));
    }
    return result;
}

} // namespace paretune::search
