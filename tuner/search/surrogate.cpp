#include "tuner/search/surrogate.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::search {

float Surrogate::hint_share() const {
    return 1 / static_cast<float>(expectation_.hints.size());
}

Amplitude Surrogate::amplitude(const Scores& scores) const {
    return {.variance = std::max({scores.variance, expectation_.variance, 1e-10F}), .weight = 2};
}

std::vector<float> Surrogate::residuals(std::span<const Features> points, const Scores& scores) {
    std::vector<float> result = scores.values;
    float sum = 0;
    float known = 0;
    for (std::size_t row = 0; row < result.size(); ++row) {
        for (const std::size_t hint : expectation_.hints) {
            result[row] -= hint_share() * points[row][hint];
        }
        if (!std::isnan(result[row])) {
            sum += result[row];
            ++known;
        }
    }
    offset_ = sum / std::max(known, 1.F);
    for (float& residual : result) {
        residual -= offset_;
    }
    return result;
}

void Surrogate::refit(std::span<const Features> points, const Scores& scores, int steps) {
    const std::vector<float> all = residuals(points, scores);
    FeatureTable table;
    std::vector<float> known;
    for (std::size_t row = 0; row < all.size(); ++row) {
        if (!std::isnan(all[row])) {
            table.push(points[row]);
            known.push_back(all[row]);
        }
    }
    process_ = Process(fit_covariance(expectation_.prior, covariance(), table, known, amplitude(scores), steps));
}

std::vector<float> Surrogate::update(std::span<const Features> points, const Scores& scores) {
    scale_ = scores.scale;
    while (process_.size() < points.size()) {
        process_.add(points[process_.size()]);
    }
    std::vector<float> result = process_.condition(residuals(points, scores), amplitude(scores));
    for (std::size_t row = 0; row < result.size(); ++row) {
        result[row] += offset_;
        for (const std::size_t hint : expectation_.hints) {
            result[row] += hint_share() * points[row][hint];
        }
    }
    return result;
}

Belief Surrogate::predict(const FeatureTable& candidates, std::size_t block) {
    Belief belief = process_.predict(candidates, block);
    for (float& mean : belief.mean) {
        mean += offset_;
    }
    for (const std::size_t hint : expectation_.hints) {
        const Lanes hinted = candidates.block(block)[hint];
        const float share = hint_share();
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            belief.mean[lane] += share * hinted[lane];
        }
    }
    return belief;
}

} // namespace paretune::search
