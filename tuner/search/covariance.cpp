#include "tuner/search/covariance.hpp"

#include "tuner/search/inverse.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace paretune::search {
namespace {

/// Less would let single precision spoil the Cholesky factor.
constexpr float least_noise = 1e-3F;

/// The prior variances of logarithms: each number's own, that shared by all weights or all effects, and the noise's.
constexpr float own_variance = 0.5F;
constexpr float shared_variance = 0.5F;
constexpr float noise_variance = 2;

/// Each term's weight and effect, then the noise.
std::vector<float*> numbers_of(Covariance& covariance) {
    std::vector<float*> numbers;
    for (Term& term : covariance.terms) {
        numbers.insert(numbers.end(), {&term.weight, &term.effect});
    }
    numbers.push_back(&covariance.noise);
    return numbers;
}

float total(const Lanes& lanes) {
    return std::accumulate(lanes.begin(), lanes.end(), 0.F);
}

/// The derivative of the log marginal likelihood by each of `numbers_of(covariance)`.
std::optional<std::vector<float>> likelihood_slopes(const Covariance& covariance, const FeatureTable& points,
                                                    std::span<const Features> rows, std::span<const float> scores,
                                                    Amplitude amplitude) {
    const std::size_t count = rows.size();
    const std::size_t stride = points.blocks() * lane_count;
    std::vector<float> matrix(count * stride);
    std::vector<Likeness> likenesses(count * points.blocks());
    for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t block = 0; block <= row / lane_count; ++block) {
            const Likeness likeness = compare(covariance.terms, rows[row], points.block(block));
            std::ranges::copy(likeness.covariance, &matrix[row * stride + block * lane_count]);
            likenesses[row * points.blocks() + block] = likeness;
        }
        matrix[row * stride + row] += covariance.noise;
    }
    if (!invert_symmetric(matrix, count, stride)) {
        return std::nullopt;
    }
    std::vector<float> pull(count);
    for (std::size_t row = 0; row < count; ++row) {
        pull[row] = std::inner_product(scores.begin(), scores.end(), &matrix[row * stride], 0.F);
    }
    const float variance = amplitude.given(std::inner_product(pull.begin(), pull.end(), scores.begin(), 0.F), count);

    std::vector<Lanes> sums(2 * covariance.terms.size());
    float noise_slope = 0;
    for (std::size_t row = 0; row < count; ++row) {
        const float* inverse = &matrix[row * stride];
        const float own = pull[row] / variance;
        noise_slope += (own * pull[row] - inverse[row]) / 2;
        for (std::size_t block = 0; block <= row / lane_count; ++block) {
            // The likelihood's slope by each entry of the matrix. Those below the diagonal stand for two.
            const std::size_t first = block * lane_count;
            Lanes by_entry{};
            for (std::size_t lane = 0; lane < std::min(lane_count, row + 1 - first); ++lane) {
                by_entry[lane] = own * pull[first + lane] - inverse[first + lane];
            }
            if (block == row / lane_count) {
                by_entry[row - first] /= 2;
            }
            add_slopes(covariance.terms, rows[row], points.block(block), likenesses[row * points.blocks() + block],
                       by_entry, sums);
        }
    }
    std::vector<float> slopes(sums.size() + 1, noise_slope);
    std::ranges::transform(sums, slopes.begin(), total);
    return slopes;
}

/// The derivative of the log prior by each number's logarithm, given how far those are from their centres.
/// A term's offsets are sums of normal parts: one of their own, one for the group, and one for all weights or effects.
std::vector<float> prior_slopes(const CovariancePrior& prior, std::span<float* const> centres,
                                std::span<const float> offsets) {
    // The most probable parts, by coordinate descent.
    std::vector<float> own(offsets.begin(), offsets.end() - 1);
    const auto settle = [&](std::vector<float>& parts, float variance, const auto& part_of) {
        std::vector<float> sums(parts.size());
        std::vector<float> counts(parts.size(), own_variance / variance);
        for (std::size_t number = 0; number < own.size(); ++number) {
            own[number] += parts[part_of(number)];
            if (*centres[number] > 0) {
                sums[part_of(number)] += own[number];
                ++counts[part_of(number)];
            }
        }
        std::ranges::transform(sums, counts, parts.begin(), std::divides());
        for (std::size_t number = 0; number < own.size(); ++number) {
            own[number] -= parts[part_of(number)];
        }
    };
    std::vector<float> shared(2);
    std::vector<float> grouped(prior.groups.size());
    for (int round = 0; round < 4; ++round) {
        settle(shared, shared_variance, [](std::size_t number) { return number % 2; });
        settle(grouped, prior.inequality, [&](std::size_t number) { return prior.groups[number / 2]; });
    }
    for (float& offset : own) {
        offset /= -own_variance;
    }
    own.push_back(-offsets.back() / noise_variance);
    return own;
}

} // namespace

// Resilient propagation: each logarithm has a stride of its own, which grows while its slope keeps its sign.
// It needs no line search, so a step costs one inversion.
Covariance fit_covariance(const CovariancePrior& prior, Covariance start, const FeatureTable& points,
                          std::span<const float> scores, Amplitude amplitude, int steps) {
    std::vector<Features> rows(points.size());
    for (std::size_t row = 0; row < points.size(); ++row) {
        rows[row] = points.at(row);
    }
    Covariance centre = prior.centre;
    const std::vector<float*> centres = numbers_of(centre);
    const std::vector<float*> numbers = numbers_of(start);
    std::vector<float> moves(numbers.size());
    std::vector<float> offsets(numbers.size());
    for (int step = 0; step < steps; ++step) {
        const auto slopes = likelihood_slopes(start, points, rows, scores, amplitude);
        if (!slopes) {
            start.noise *= 4;
            continue;
        }
        std::ranges::transform(numbers, centres, offsets.begin(), [](const float* number, const float* middle) {
            return *middle > 0 ? std::log(*number / *middle) : 0;
        });
        const std::vector<float> restoring = prior_slopes(prior, centres, offsets);
        for (std::size_t index = 0; index < numbers.size(); ++index) {
            const float slope = (*slopes)[index] * *numbers[index] + restoring[index];
            float& move = moves[index];
            move = move == 0 ? std::copysign(0.3F, slope) : move * (move * slope > 0 ? 1.3F : -0.5F);
            move = std::clamp(move, -1.F, 1.F);
            *numbers[index] = *centres[index] * std::exp(std::clamp(offsets[index] + move, -10.F, 7.F));
        }
        start.noise = std::max(start.noise, least_noise);
    }
    return start;
}

} // namespace paretune::search
