#pragma once

#include "programs/bodyparts/counter.hpp"
#include "support/scalar.hpp"

namespace paretune::bodyparts {

/// Counts a shard on several devices at once, each with an equal piece.
class Crew {
public:
    Crew(const std::vector<host::Device>& devices, const Source& source, Shard shard, const Recipe& recipe,
         Tuning tuning);

    /// Leaves the sum of all the pieces in `histograms()`.
    void count(const Level& level, const Batch& batch);
    const Histograms& histograms() const { return counters_[0].histograms(); }
    double load_time() const;

private:
    std::vector<Counter> counters_;
};

/// Grows up to `levels` more levels, and calls `grown` after each. Gives train_time, load_time and, if it grew the
/// whole forest, images_per_s and core_hours_per_image.
Metrics train(Forest& forest, const Source& source, const std::vector<host::Device>& devices, const Tuning& tuning,
              int levels, const std::function<void()>& grown);

} // namespace paretune::bodyparts
