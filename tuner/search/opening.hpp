#pragma once

#include "tuner/search/transfer.hpp"

namespace paretune::search {

/// The points that are tried before there is enough to build a model on. None of them is taken yet.
class Opening {
public:
    /// The arguments must outlive it.
    Opening(const Problem& problem, const Transfer& transfer, const Ledger& ledger, Random& random);

    /// The next of a few points that together do best across the other devices.
    std::optional<space::Point> from_other_devices();

    /// A random point, leaning towards powers of two and away from the latest `trials`.
    std::optional<space::Point> far_from(const Trials& trials);

private:
    const space::Space& space_;
    const Encoding& encoding_;
    const Ledger& ledger_;
    Random& random_;
    /// The last comes first.
    std::vector<space::Point> portfolio_;
};

} // namespace paretune::search
