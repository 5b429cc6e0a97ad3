#pragma once

#include "tuner/search/covariance.hpp"

namespace paretune::search {

/// A Gaussian process that grows one point at a time. It keeps its work on each block of candidates,
/// so that a further point costs candidates x points, not candidates x points squared.
class Process {
public:
    Process() = default;
    explicit Process(Covariance covariance) : covariance_(std::move(covariance)) {}

    const Covariance& covariance() const { return covariance_; }
    std::size_t size() const { return points_.size(); }

    void add(Features point);

    /// Takes one score for each point. NaN marks a point in flight, which narrows the deviations around it
    /// and is given the score that the points before it predict. Returns the scores so completed.
    std::vector<float> condition(std::vector<float> scores, Amplitude amplitude);

    /// `candidates` may have grown since the last call. Call `forget_candidates` if it changed otherwise.
    Belief predict(const FeatureTable& candidates, std::size_t block);
    void forget_candidates() { progress_.clear(); }

    /// The mean alone, at a cost linear in the number of points.
    float mean_at(const Features& point) const;

    /// The share of the scores' variance that is explained when each is predicted from those before it.
    float explained() const { return explained_; }

private:
    struct Progress {
        std::size_t candidates = 0;
        std::vector<Lanes> solved;
        Lanes variance;
        Lanes mean;
        bool has_mean = false;
    };

    Covariance covariance_;
    std::vector<Features> points_;
    FeatureTable table_;
    /// The rows of the Cholesky factor.
    std::vector<std::vector<float>> factor_;
    /// The scores, divided by the factor once and twice.
    std::vector<float> surprises_;
    std::vector<float> pulls_;
    float variance_ = 1;
    float explained_ = 0;
    std::vector<Progress> progress_;
};

} // namespace paretune::search
