#pragma once

#include "tuner/search/encoding.hpp"
#include "tuner/search/history.hpp"
#include "tuner/search/ledger.hpp"
#include "tuner/search/process.hpp"

#include <unordered_map>

namespace paretune::search {

/// What the model of one metric assumes before it has results of its own.
struct Expectation {
    CovariancePrior prior;
    /// The features that hold other devices' scores of this metric. Their average is the expected score.
    std::vector<std::size_t> hints;
    /// How much those scores vary.
    float variance = 0;
};

/// Turns other devices' results into further features of every point: the score that it had there or,
/// where it was not measured, the score that a model of that device predicts.
class Transfer {
public:
    explicit Transfer(const Problem& problem);

    const Encoding& encoding() const { return encoding_; }

    /// The encoding's features, then the hints.
    Features features(const space::Point& point) const;
    Expectation expectation(std::size_t metric) const;

    /// The features that hold other devices' scores of an objective.
    const std::vector<std::size_t>& objective_hints() const { return objective_hints_; }

    /// Valid points that did best on some other device and met the requirements there.
    const std::vector<space::Point>& favourites() const { return favourites_; }

private:
    /// One metric on one other device. Scores are kept less their mean.
    struct Hint {
        std::size_t metric;
        std::unordered_map<space::Point, float, PointHash> measured;
        Process model;
        float variance;
    };

    bool learn(const Problem& problem, const Trials& trials, const Trials& sample, std::size_t metric);

    Encoding encoding_;
    std::vector<Hint> hints_;
    std::vector<std::size_t> objective_hints_;
    std::vector<space::Point> favourites_;
};

} // namespace paretune::search
