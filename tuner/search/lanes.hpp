#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

// The model's inner loops. Each works on a block of points at once, one in each lane, and no lane reads another,
// so the results do not depend on the processor's vector width.

namespace paretune::search {

inline constexpr std::size_t lane_count = 64;

struct alignas(64) Lanes : std::array<float, lane_count> {};

/// The model's view of one point.
using Features = std::vector<float>;

/// The features of many points, in blocks of `lane_count`.
class FeatureTable {
public:
    void push(const Features& features);
    Features at(std::size_t point) const;
    std::size_t size() const { return size_; }
    std::size_t blocks() const { return (size_ + lane_count - 1) / lane_count; }
    /// One entry for each feature.
    std::span<const Lanes> block(std::size_t index) const { return {data_.data() + index * width_, width_}; }

private:
    std::vector<Lanes> data_;
    std::size_t width_ = 0;
    std::size_t size_ = 0;
};

/// What one feature adds to the covariance of two points.
struct Term {
    /// A label only says whether two points are equal in it. Other features are quantities, centred on zero.
    bool is_label = false;
    /// The factor of its squared difference in the distance of the points. Unequal labels differ by 1.
    float weight = 0;
    /// The variance of its own additive effect, which is linear for a quantity.
    float effect = 0;
};

struct Likeness {
    /// Squared.
    Lanes distance;
    /// (1 + the Matern 3/2 correlation at that distance) x (1 + the additive effects).
    /// So each feature has an effect that holds everywhere, and one that varies from region to region.
    Lanes covariance;
    /// The derivatives of the covariance.
    Lanes by_distance;
    Lanes by_effects;
};

/// Compares a point with each of a block. There is a term for each of the leading features.
Likeness compare(std::span<const Term> terms, const Features& point, std::span<const Lanes> block);

/// Adds the derivatives of the covariances, times `factor`, to `sums`: by weight and by effect for each term in turn.
void add_slopes(std::span<const Term> terms, const Features& point, std::span<const Lanes> block,
                const Likeness& likeness, const Lanes& factor, std::span<Lanes> sums);

/// The covariance of each point of a block with itself.
Lanes variances(std::span<const Term> terms, std::span<const Lanes> block);

/// The sum of `rows[i] * factors[i]` over all factors.
Lanes combine(std::span<const float> factors, std::span<const Lanes> rows);

/// One step of forward substitution: `solved` holds the earlier steps, and the last of `factor_row` is the diagonal.
/// The square of the result is taken off `variance`.
Lanes substitute(const Lanes& value, std::span<const float> factor_row, std::span<const Lanes> solved, Lanes& variance);

/// A normal distribution in each lane.
struct Belief {
    Lanes mean;
    Lanes deviation;
};

/// The expected value of max(0, x - level).
Lanes expected_excess(const Belief& belief, float level);

/// Multiplies `product` by max(0, from - to).
void scale_by_difference(Lanes& product, const Lanes& from, const Lanes& to);

} // namespace paretune::search
