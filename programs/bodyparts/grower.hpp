#pragma once

#include "programs/bodyparts/histograms.hpp"

#include <functional>

namespace paretune::bodyparts {

/// Splits nodes by the histograms on one device.
class Grower {
public:
    explicit Grower(Histograms histograms);

    /// Adds a level to every tree. `fill` puts each batch's histograms, over all the images, on the device.
    void grow(Forest& forest, const std::function<void(const Level&, const Batch&)>& fill) const;

private:
    struct Splits {
        /// For each node: the candidate, or -1, and its threshold.
        std::vector<cl_int2> choices;
        /// For each row: the samples that go left and right.
        std::vector<cl_uint2> sides;
    };

    Splits judge(const std::vector<cl_int>& first_rows) const;

    Histograms histograms_;
    host::Kernel rate_ = histograms_.engine.program.kernel("rate");
    host::Kernel choose_ = histograms_.engine.program.kernel("choose");
    host::Buffer gains_;
    host::Buffer thresholds_;
};

} // namespace paretune::bodyparts
