#pragma once

#include <vector>

namespace paretune::search {

/// Turns a metric into the score that is modelled. An objective's best usable value scores 1 and the hopeless tend to
/// 0: for a time this is the relative speed, so the model spends its effort on the good points, not on slow outliers.
/// A metric that only a requirement reads is resolved best near the front, since that is where its bound lies.
class Scale {
public:
    enum class Aim { minimize, maximize, none };

    Scale() = default;

    /// `values` are finite. `on_front` are those of them that the front's points have.
    Scale(const std::vector<double>& values, const std::vector<double>& on_front, Aim aim);

    float score(double value) const;
    double value(float score) const;

private:
    /// Grows as the value gets worse. It is its own inverse.
    double cost(double value) const;
    /// The logarithm of the cost relative to the best.
    double loss(double value) const;

    Aim aim_ = Aim::minimize;
    bool positive_ = false;
    double best_ = 0;
    double unit_ = 1;
    /// The least loss on the front.
    double pivot_ = 0;
    double ease_ = 1;
};

/// The value below which this share of `values` lies. There must be some.
double quantile(std::vector<double> values, double share);

} // namespace paretune::search
