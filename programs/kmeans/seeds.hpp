#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace paretune::kmeans {

/// A sample of the rows, from which centres are first chosen, and chosen again if they lose all their rows.
class Seeds {
public:
    /// The rows that are worth sampling: many for each cluster, as far as that stays quick.
    static std::size_t suitable_rows(std::size_t clusters, std::size_t width);

    Seeds(std::span<const double> sample, std::size_t width);

    /// Greedy k-means++ (Arthur and Vassilvitskii): of a few rows drawn by their squared distance from the centres so
    /// far, the next centre is the one that lowers the sum of those distances most.
    std::vector<double> choose(std::size_t clusters, std::uint64_t seed) const;

    /// Moves the `empty` centres, one after another, to the row that is farthest from any centre. Says whether any
    /// moved.
    bool refill(std::span<double> centres, std::span<const std::size_t> empty) const;

    /// Each row's nearest centre, or the first of equally near ones.
    std::vector<int> nearest(std::span<const double> centres) const;

    /// The mean of the columns' variances.
    double variance() const;

private:
    /// Sets `squares` to each row's squared distance from `centre`.
    void measure(std::span<const double> centre, std::vector<float>& squares) const;
    /// Sets `lowered` to each row's squared distance from `centre`, or to its entry of `least` if that is less.
    double lower(std::span<const float> least, std::span<const double> centre, std::vector<float>& lowered) const;
    std::vector<double> row(std::size_t index) const;

    std::size_t width_;
    std::size_t rows_;
    /// One column after another.
    std::vector<float> columns_;
};

} // namespace paretune::kmeans
