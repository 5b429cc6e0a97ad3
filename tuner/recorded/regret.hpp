#pragma once

#include "tuner/search/history.hpp"

namespace paretune::recorded {

/// Scores a search against the whole of a recorded space. Each objective is rated from 0 to 1: as the ratio to its
/// optimum or, if it has zero or negative values, by its place between its worst and its best. Regret is the share
/// of the front's hypervolume in these ratings that a search lacks. For a time, that is 1 - optimum / best found.
class Regret {
public:
    /// `everything` holds a usable trial. `problem` must outlive this.
    Regret(const search::Problem& problem, const search::Trials& everything);

    double after(const search::Trials& tried) const;

    std::size_t front_size() const { return front_.size(); }

private:
    std::vector<float> ratings(const search::Trial& trial) const;

    double missing(const search::Trials& tried) const;

    struct Range {
        double least;
        double most;
    };

    const search::Problem& problem_;
    std::vector<Range> ranges_;
    std::vector<std::vector<float>> front_;
    double whole_ = 0;
};

} // namespace paretune::recorded
