#pragma once

#include "tuner/search/transfer.hpp"

namespace paretune::search {

/// The model of one metric: what other devices suggest, plus a Gaussian process for the difference.
class Surrogate {
public:
    explicit Surrogate(Expectation expectation)
        : expectation_(std::move(expectation)), process_(expectation_.prior.centre) {}

    /// Learns anew which features matter, in `steps` steps from what it believed. Any `points` may follow.
    void refit(std::span<const Features> points, const Scores& scores, int steps);

    /// `points` starts with those of the last call since `refit`. Returns the scores, with those in flight predicted.
    std::vector<float> update(std::span<const Features> points, const Scores& scores);

    Belief predict(const FeatureTable& candidates, std::size_t block);
    void forget_candidates() { process_.forget_candidates(); }

    const Scale& scale() const { return scale_; }
    const Covariance& covariance() const { return process_.covariance(); }

private:
    /// The scores less what was expected of them. Sets `offset_`.
    std::vector<float> residuals(std::span<const Features> points, const Scores& scores);
    Amplitude amplitude(const Scores& scores) const;
    float hint_share() const;

    Expectation expectation_;
    Process process_;
    Scale scale_;
    float offset_ = 0;
};

} // namespace paretune::search
