#pragma once

#include "tuner/search/lanes.hpp"

namespace paretune::search {

/// How alike the scores of two points are expected to be, up to a common factor.
struct Covariance {
    std::vector<Term> terms;
    /// The variance of what the features do not explain.
    float noise = 0;
};

/// What is believed of a covariance before any result. Its numbers are log-normal around their centres,
/// so one whose centre is zero stays zero.
struct CovariancePrior {
    Covariance centre;
    /// For each term, the first term of the same parameter. A parameter's terms tend to rise and fall together.
    std::vector<std::size_t> groups;
    /// The variance of that shared movement. If it is large, a few parameters are expected to matter most.
    float inequality = 1;
};

/// The variance of the scores that is assumed at first, which counts as much as `weight` results.
struct Amplitude {
    float variance = 1;
    float weight = 0;

    float given(float squares, std::size_t count) const {
        return (squares + weight * variance) / (static_cast<float>(count) + weight);
    }
};

/// Climbs from `start` towards the covariance that is most probable given `scores`, which have mean zero.
Covariance fit_covariance(const CovariancePrior& prior, Covariance start, const FeatureTable& points,
                          std::span<const float> scores, Amplitude amplitude, int steps);

} // namespace paretune::search
