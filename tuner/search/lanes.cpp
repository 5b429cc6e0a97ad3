#include "tuner/search/lanes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("default", "avx2", "avx512f")))
#else
#define WIDEST_VECTORS
#endif
#define INLINE __attribute__((always_inline))

namespace paretune::search {
namespace {

/// exp(-x) for x >= 0, to five digits or better, and never subnormal. Unlike std::exp, it vectorises.
INLINE inline float decay(float x) {
    const float halvings = (x < 60 ? x : 60) * 1.442695041F;
    // Never negative, so truncation rounds it. std::lround would be a call in each lane.
    const float biased = halvings + 0.5F;
    const auto whole = static_cast<std::int32_t>(biased);
    const float rest = (static_cast<float>(whole) - halvings) * 0.693147181F;
    const float tail = 1.F / 6 + rest * (1.F / 24 + rest * (1.F / 120 + rest * (1.F / 720)));
    return (1 + rest * (1 + rest * (0.5F + rest * tail))) * std::bit_cast<float>((127 - whole) << 23);
}

/// Calls `use(term, lane, squared difference, product)` for each term and lane.
INLINE inline void for_each_pair(std::span<const Term> terms, const Features& point, std::span<const Lanes> block,
                                 const auto& use) {
    for (std::size_t term = 0; term < terms.size(); ++term) {
        const float own = point[term];
        const Lanes& others = block[term];
        if (terms[term].is_label) {
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                const float equal = others[lane] == own ? 1 : 0;
                use(term, lane, 1 - equal, equal);
            }
        } else {
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                use(term, lane, (others[lane] - own) * (others[lane] - own), others[lane] * own);
            }
        }
    }
}

} // namespace

void FeatureTable::push(const Features& features) {
    width_ = features.size();
    if (size_ % lane_count == 0) {
        data_.resize(data_.size() + width_);
    }
    for (std::size_t feature = 0; feature < width_; ++feature) {
        data_[size_ / lane_count * width_ + feature][size_ % lane_count] = features[feature];
    }
    ++size_;
}

Features FeatureTable::at(std::size_t point) const {
    Features features(width_);
    std::ranges::transform(block(point / lane_count), features.begin(),
                           [&](const Lanes& lanes) { return lanes[point % lane_count]; });
    return features;
}

WIDEST_VECTORS Likeness compare(std::span<const Term> terms, const Features& point, std::span<const Lanes> block) {
    Lanes distance{};
    Lanes effects{};
    for_each_pair(terms, point, block, [&](std::size_t term, std::size_t lane, float gap, float product) INLINE {
        distance[lane] += terms[term].weight * gap;
        effects[lane] += terms[term].effect * product;
    });
    Likeness result;
    result.distance = distance;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const float reach = std::sqrt(3 * distance[lane]);
        const float decayed = decay(reach);
        result.by_effects[lane] = 1 + (1 + reach) * decayed;
        result.by_distance[lane] = -1.5F * decayed * (1 + effects[lane]);
        result.covariance[lane] = result.by_effects[lane] * (1 + effects[lane]);
    }
    return result;
}

WIDEST_VECTORS void add_slopes(std::span<const Term> terms, const Features& point, std::span<const Lanes> block,
                               const Likeness& likeness, const Lanes& factor, std::span<Lanes> sums) {
    Lanes by_effect;
    std::ranges::transform(likeness.by_effects, factor, by_effect.begin(), std::multiplies());
    Lanes by_distance;
    std::ranges::transform(likeness.by_distance, factor, by_distance.begin(), std::multiplies());
    for_each_pair(terms, point, block, [&](std::size_t term, std::size_t lane, float gap, float product) INLINE {
        sums[2 * term][lane] += by_distance[lane] * gap;
        sums[2 * term + 1][lane] += by_effect[lane] * product;
    });
}

WIDEST_VECTORS Lanes variances(std::span<const Term> terms, std::span<const Lanes> block) {
    Lanes result;
    result.fill(2);
    for (std::size_t term = 0; term < terms.size(); ++term) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            result[lane] += 2 * terms[term].effect * (terms[term].is_label ? 1 : block[term][lane] * block[term][lane]);
        }
    }
    return result;
}

WIDEST_VECTORS Lanes combine(std::span<const float> factors, std::span<const Lanes> rows) {
    Lanes sum{};
    for (std::size_t row = 0; row < factors.size(); ++row) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            sum[lane] += factors[row] * rows[row][lane];
        }
    }
    return sum;
}

WIDEST_VECTORS Lanes substitute(const Lanes& value, std::span<const float> factor_row, std::span<const Lanes> solved,
                                Lanes& variance) {
    Lanes result = combine(factor_row.first(factor_row.size() - 1), solved);
    const float inverse = 1 / factor_row.back();
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        result[lane] = (value[lane] - result[lane]) * inverse;
        variance[lane] -= result[lane] * result[lane];
    }
    return result;
}

WIDEST_VECTORS Lanes expected_excess(const Belief& belief, float level) {
    Lanes result;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const float lead = belief.mean[lane] - level;
        const float z = std::abs(lead) / belief.deviation[lane];
        // The normal loss function, as the density over a rational function that is right to within 1 %.
        const float loss = 0.39894228F * decay(z * z / 2) / (z * z + 3 - 2 / (1 + z * (0.627F + 0.2F * z)));
        result[lane] = (lead > 0 ? lead : 0) + belief.deviation[lane] * loss;
    }
    return result;
}

WIDEST_VECTORS void scale_by_difference(Lanes& product, const Lanes& from, const Lanes& to) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const float difference = from[lane] - to[lane];
        product[lane] *= difference > 0 ? difference : 0;
    }
}

} // namespace paretune::search
