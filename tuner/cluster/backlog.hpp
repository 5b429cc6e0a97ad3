#pragma once

#include "tuner/space/space.hpp"

#include <deque>

namespace paretune::cluster {

/// The configurations that lost stations left unfinished.
///
/// A station outlives an ordinary crash, but a configuration can still take it down, as by using up the job's memory.
/// So one that has been under suspicion twice waits until the search ends, and is then tried alone. It is held guilty
/// only once it has been the sole suspect three times.
class Backlog {
public:
    enum class Suspicion { none, shared, sole };

    /// Returns false, and keeps nothing, if the point is guilty.
    bool put_back(const space::Point& point, Suspicion suspicion);

    /// Up to `most` points for one station.
    std::vector<space::Point> take(std::size_t most, bool is_search_ending);

    bool is_empty() const { return next_.empty() && postponed_.empty(); }

private:
    struct Record {
        int times_suspected = 0;
        int times_alone = 0;
    };

    std::map<space::Point, Record> records_;
    std::deque<space::Point> next_;
    std::deque<space::Point> postponed_;
};

} // namespace paretune::cluster
