#pragma once

#include "tuner/search/scale.hpp"
#include "tuner/search/strategy.hpp"

namespace paretune::search {

struct Trial {
    space::Point point;
    /// Nothing while it is in flight.
    std::optional<Outcome> outcome;
    /// Measured, and within the requirements.
    bool usable = false;
};

/// Some trials of one device.
using Trials = std::vector<const Trial*>;

/// An outcome whose objectives are missing or not finite becomes a failure.
Trial make_trial(const Problem& problem, Observation observation);

/// The usable trials that no other beats or equals in every objective.
Trials front_of(const Problem& problem, const Trials& trials);

/// One metric over some trials, as the model sees it.
struct Scores {
    Scale scale;
    /// One for each trial. NaN if it is in flight.
    std::vector<float> values;
    float mean = 0;
    float variance = 0;
};

/// `metric` indexes `Outcome::values`.
Scores score_trials(const Problem& problem, const Trials& trials, const Trials& front, std::size_t metric);

/// At most `limit` trials to build a model on: the newest, those nearest to the front, and a sample of the rest.
Trials most_telling(const Problem& problem, Trials trials, std::size_t limit, Random& random);

/// The usable trials, those on or nearest to the front first.
Trials ranked(const Problem& problem, const Trials& trials);

/// Whether one of the last `count` trials clearly advanced the front of those before them.
bool has_advanced(const Problem& problem, const Trials& trials, std::size_t count);

} // namespace paretune::search
