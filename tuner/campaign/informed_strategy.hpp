#pragma once

#include "tuner/search/ledger.hpp"
#include "tuner/search/strategy.hpp"

#include <deque>

namespace paretune::campaign {

/// A strategy that keeps up with searches on other devices. A strategy takes its priors when it is made, so it is made
/// anew whenever those searches know half as much again, and is told its own results once more.
class InformedStrategy final : public search::Strategy {
public:
    using Maker = std::function<std::unique_ptr<search::Strategy>()>;

    InformedStrategy(Maker make, std::function<std::size_t()> known_elsewhere);

    /// Asks for this point next, after those that were put forward before. False if it was asked or told already.
    bool put_forward(space::Point point);

    std::optional<space::Point> ask() override;
    void tell(const search::Observation& observation) override;
    std::size_t useful_batch() const override;
    bool has_converged() const override { return inner_->has_converged(); }

private:
    Maker make_;
    std::function<std::size_t()> known_elsewhere_;
    std::size_t known_when_made_;
    std::unique_ptr<search::Strategy> inner_;
    std::vector<search::Observation> told_;
    std::unordered_set<space::Point, search::PointHash> taken_;
    std::deque<space::Point> put_forward_;
};

} // namespace paretune::campaign
