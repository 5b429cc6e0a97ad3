#include "tuner/search/scale.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::search {

namespace {

/// A bounded metric is modelled finely this far from the front's value, in natural logarithms, and coarsely beyond.
constexpr double bound_width = 0.5;
/// Gives such a metric about the spread of an objective's scores.
constexpr double bound_height = 0.125;

} // namespace

double quantile(std::vector<double> values, double share) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

Scale::Scale(const std::vector<double>& values, const std::vector<double>& on_front, Aim aim) : aim_(aim) {
    if (values.empty()) {
        return;
    }
    const auto [least, most] = std::ranges::minmax(values);
    positive_ = least > 0;
    best_ = std::min(cost(least), cost(most));
    std::vector<double> gaps;
    for (const double value : values) {
        if (cost(value) > best_) {
            gaps.push_back(cost(value) - best_);
        }
    }
    const double median_gap = gaps.empty() ? 0 : quantile(gaps, 0.5);
    // Zero and negative values have no ratios, so the median gap to the best stands in.
    unit_ = positive_ ? best_ : gaps.empty() ? 1 : median_gap;
    double front_length = 0;
    if (!on_front.empty()) {
        const auto [low, high] = std::ranges::minmax(on_front);
        pivot_ = std::min(loss(low), loss(high));
        front_length = std::abs(loss(low) - loss(high));
    }
    // Where values span decades, the scale is eased so that the far end of the front and the median still count.
    const double median_loss = std::log1p(median_gap / unit_) - pivot_;
    ease_ = std::max({1.0, front_length, median_loss / 2});
}

double Scale::cost(double value) const {
    if (aim_ != Aim::maximize) {
        return value;
    }
    return positive_ ? 1 / value : -value;
}

double Scale::loss(double value) const {
    return std::log1p(std::clamp((cost(value) - best_) / unit_, 0.0, 1e30));
}

float Scale::score(double value) const {
    const double behind = loss(value) - pivot_;
    if (aim_ == Aim::none) {
        return static_cast<float>(-std::asinh(behind / bound_width) * bound_height);
    }
    return static_cast<float>(behind < 0 ? 1 - behind / ease_ : std::exp(-behind / ease_));
}

double Scale::value(float score) const {
    double behind = ease_ * (score > 1 ? 1 - score : -std::log(std::max(score, 1e-3F)));
    if (aim_ == Aim::none) {
        behind = bound_width * std::sinh(-score / bound_height);
    }
    return cost(best_ + unit_ * std::expm1(std::clamp(pivot_ + behind, -30.0, 70.0)));
}

} // namespace paretune::search
