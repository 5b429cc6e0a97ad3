#include "tuner/campaign/informed_strategy.hpp"

namespace paretune::campaign {
namespace {

constexpr std::size_t least_news = 4;

} // namespace

InformedStrategy::InformedStrategy(Maker make, std::function<std::size_t()> known_elsewhere)
    : make_(std::move(make)), known_elsewhere_(std::move(known_elsewhere)), known_when_made_(known_elsewhere_()),
      inner_(make_()) {}

bool InformedStrategy::put_forward(space::Point point) {
    const bool is_new = taken_.insert(point).second;
    if (is_new) {
        put_forward_.push_back(std::move(point));
    }
    return is_new;
}

std::optional<space::Point> InformedStrategy::ask() {
    if (!put_forward_.empty()) {
        space::Point point = std::move(put_forward_.front());
        put_forward_.pop_front();
        return point;
    }
    if (const std::size_t known = known_elsewhere_();
        known >= known_when_made_ + std::max(least_news, known_when_made_ / 2)) {
        known_when_made_ = known;
        inner_ = make_();
        for (const search::Observation& observation : told_) {
            inner_->tell(observation);
        }
    }
    // It may come upon points that are in flight for its predecessor.
    std::optional<space::Point> point = inner_->ask();
    while (point && !taken_.insert(*point).second) {
        point = inner_->ask();
    }
    return point;
}

void InformedStrategy::tell(const search::Observation& observation) {
    taken_.insert(observation.point);
    told_.push_back(observation);
    inner_->tell(observation);
}

std::size_t InformedStrategy::useful_batch() const {
    return std::max(inner_->useful_batch(), put_forward_.size());
}

} // namespace paretune::campaign
