#pragma once

#include "tuner/search/covariance.hpp"
#include "tuner/space/definition.hpp"

namespace paretune::search {

/// Describes points to the model, from the parameters' values alone. Every parameter tells whether two values
/// are equal. Numbers also tell their magnitude, and sizes whether they are a power of two.
class Encoding {
public:
    explicit Encoding(const std::vector<space::Parameter>& parameters);

    Features features(const space::Point& point) const;
    const CovariancePrior& prior() const { return prior_; }

    /// How many of the point's sizes are not powers of two, though they could be. Hardware tends to mind.
    float oddness(const space::Point& point) const;

    /// Each parameter's share of what the covariance attends to.
    std::vector<float> shares(const Covariance& covariance) const;

private:
    struct Column {
        std::size_t parameter;
        std::vector<float> by_value;
    };

    void describe(std::size_t parameter, const std::vector<Scalar>& values);
    void add(Column column, Term term);

    std::size_t parameters_;
    std::vector<Column> columns_;
    std::vector<Column> odd_sizes_;
    CovariancePrior prior_;
};

} // namespace paretune::search
