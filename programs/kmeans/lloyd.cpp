#include "programs/kmeans/lloyd.hpp"

#include "support/error.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace paretune::kmeans {
namespace {

double total(const std::vector<double>& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

reduce::Values assign(reduce::Reduction& reduction, const reduce::Rows& rows, const std::vector<double>& centres) {
    reduce::Values sums = reduction.run({{"centres", centres}});
    if (!std::isfinite(total(sums["inertias"]) + total(sums["offsets"]))) {
        rows.blame();
    }
    if (total(sums["counts"]) != static_cast<double>(rows.count())) {
        throw RunError("the kernels counted {} rows instead of {}", total(sums["counts"]), rows.count());
    }
    return sums;
}

} // namespace

Clustering cluster(reduce::Reduction& reduction, const reduce::Rows& rows, std::vector<double> centres,
                   const Seeds& seeds, const Stopping& stopping) {
    const std::size_t width = rows.width();
    const double small_move = stopping.tolerance * seeds.variance();
    Clustering result;
    reduce::Values sums = assign(reduction, rows, centres);
    for (; result.iterations < stopping.iterations && !result.has_settled; ++result.iterations) {
        const std::vector<double>& counts = sums["counts"];
        const std::vector<double>& offsets = sums["offsets"];
        std::vector<std::size_t> empty;
        double moves = 0;
        for (std::size_t k = 0; k < counts.size(); ++k) {
            if (counts[k] == 0) {
                empty.push_back(k);
                continue;
            }
            for (std::size_t at = k * width; at < (k + 1) * width; ++at) {
                // The offsets are from the centre as the kernel had it, rounded to a float.
                const double mean = static_cast<float>(centres[at]) + offsets[at] / counts[k];
                moves += (mean - centres[at]) * (mean - centres[at]);
                centres[at] = mean;
            }
        }
        const bool is_refilled = !empty.empty() && seeds.refill(centres, empty);
        result.has_settled = !is_refilled && stopping.tolerance > 0 && moves <= small_move;
        sums = assign(reduction, rows, centres);
    }
    result.centres = std::move(centres);
    result.counts = sums["counts"];
    result.inertia = total(sums["inertias"]);
    return result;
}

} // namespace paretune::kmeans
