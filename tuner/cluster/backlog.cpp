#include "tuner/cluster/backlog.hpp"

namespace paretune::cluster {

bool Backlog::put_back(const space::Point& point, Suspicion suspicion) {
    Record& record = records_[point];
    record.times_suspected += suspicion == Suspicion::none ? 0 : 1;
    record.times_alone += suspicion == Suspicion::sole ? 1 : 0;
    if (record.times_alone >= 3) {
        return false;
    }
    (record.times_suspected >= 2 ? postponed_ : next_).push_back(point);
    return true;
}

std::vector<space::Point> Backlog::take(std::size_t most, bool is_search_ending) {
    const bool takes_postponed = next_.empty() && is_search_ending;
    std::deque<space::Point>& queue = takes_postponed ? postponed_ : next_;
    const auto end = queue.begin() + static_cast<std::ptrdiff_t>(std::min(queue.size(), takes_postponed ? 1 : most));
    std::vector<space::Point> points(queue.begin(), end);
    queue.erase(queue.begin(), end);
    return points;
}

} // namespace paretune::cluster
