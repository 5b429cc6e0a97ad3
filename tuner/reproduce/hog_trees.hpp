#pragma once

#include "tuner/learn/lesson.hpp"
#include "tuner/reproduce/hog_sets.hpp"

namespace paretune::reproduce {

/// The choice between host and device with their real times, and every feature just as it was recorded.
learn::Problem recorded_problem(std::span<const HogPoint> points);

/// The report's way of learning: a textbook tree on one of its three feature sets, which is told only whether the
/// device wins by the margin.
class Scheduling {
public:
    Scheduling(const HogSet& set, int feature_set, double margin);

    /// Each wrong label costs the same.
    const learn::Problem& labels() const { return labels_; }

    learn::Selector tree(std::size_t depth) const;
    /// In 10-fold cross-validation, five times over. Empty for a single point.
    std::vector<std::size_t> held_out_picks(std::size_t depth) const;

    /// Against the labels, and against the real times.
    learn::Score rate(std::span<const std::size_t> picks) const { return score(labels_, picks); }
    double time_lost(std::span<const std::size_t> picks) const { return score(times_, picks).time_lost; }

private:
    learn::Problem times_;
    learn::Problem labels_;
};

} // namespace paretune::reproduce
