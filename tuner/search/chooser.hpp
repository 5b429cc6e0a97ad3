#pragma once

#include "tuner/search/model.hpp"
#include "tuner/search/pool.hpp"

namespace paretune::search {

/// Looks for the point of which the model expects most.
class Chooser {
public:
    /// The arguments must outlive it.
    Chooser(const Problem& problem, const Transfer& transfer, const Ledger& ledger, Random& random)
        : problem_(problem), pool_(problem.space, transfer, ledger, random), model_(problem, transfer, random) {}

    /// `trials` only ever grows, and holds every taken point. Nothing if no free candidate was found.
    std::optional<space::Point> choose(const Trials& trials);

private:
    void refresh_pool();

    /// Finds the worth of the candidates that have none yet, and moves `best` to any that is worth more.
    void appraise(std::optional<std::size_t>& best);

    const Problem& problem_;
    Pool pool_;
    Model model_;
    std::size_t seen_ = 0;
    /// For each candidate of the pool, as of the last choice.
    std::vector<float> worth_;
};

} // namespace paretune::search
