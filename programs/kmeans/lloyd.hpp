#pragma once

#include "programs/kmeans/seeds.hpp"
#include "programs/reduce/reduction.hpp"

namespace paretune::kmeans {

struct Stopping {
    std::size_t iterations = 300;
    /// It stops once the centres' squared moves add up to less than this times the data's variance.
    double tolerance = 1e-4;
};

struct Clustering {
    std::vector<double> centres;
    /// The rows nearest to each centre.
    std::vector<double> counts;
    /// The sum of their squared distances from it.
    double inertia = 0;
    std::size_t iterations = 0;
    bool has_settled = false;
};

/// Lloyd's algorithm, with a `reduction` of kmeans.cl over the `rows`. Everything is in their frame.
Clustering cluster(reduce::Reduction& reduction, const reduce::Rows& rows, std::vector<double> centres,
                   const Seeds& seeds, const Stopping& stopping);

} // namespace paretune::kmeans
