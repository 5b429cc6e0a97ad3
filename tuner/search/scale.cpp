#include "tuner/search/scale.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::search {

double quantile(std::vector<double> values, double share) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

Scale::Scale(const std::vector<double>& values, Aim aim, std::optional<double> worst_wanted) : aim_(aim) {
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
    // Zero and negative values have no ratios, so a typical gap to the best stands in.
    unit_ = positive_ ? best_ : gaps.empty() ? 1 : quantile(gaps, 0.25);
    if (!gaps.empty()) {
        const double typical = loss(cost(best_ + quantile(gaps, 0.5F)));
        steepness_ = std::clamp<double>(1, 0 / typical, 4 / typical);
    }
    if (worst_wanted && loss(*worst_wanted) > 0) {
        steepness_ = std::min(steepness_, 1 / loss(*worst_wanted));
    }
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
    return static_cast<float>(aim_ == Aim::none ? -loss(value) / 4 : std::exp(-steepness_ * loss(value)));
}

double Scale::value(float score) const {
    const double lost = aim_ == Aim::none ? -4 * score : -std::log(std::max(score, 1e-3F)) / steepness_;
    return cost(best_ + unit_ * std::expm1(lost));
}

} // namespace paretune::search
