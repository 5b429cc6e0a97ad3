#pragma once

#include "programs/bodyparts/engine.hpp"
#include "programs/bodyparts/forest.hpp"

namespace paretune::bodyparts {

/// A forest on a device.
class Labeller {
public:
    Labeller(const host::Device& device, const Forest& forest, const Tuning& tuning);

    /// For each pixel, the class with the highest sum of shares in the leaves that it reaches. A pixel without a depth
    /// is background.
    std::vector<std::uint8_t> label(const Frame& frame);

private:
    Engine engine_;
    host::Kernel kernel_;
    std::size_t group_;
    host::Buffer nodes_;
    host::Buffer votes_;
    host::Buffer depths_;
    host::Buffer labels_;
};

} // namespace paretune::bodyparts
