#pragma once

#include "programs/bodyparts/frame.hpp"

namespace paretune::bodyparts {

/// A figure of random build and pose in a random room, as a depth camera sees it. `noise` is the deviation of the depth
/// in millimetres at one metre, and grows with the distance squared.
Frame render_figure(int width, int height, double noise, std::uint64_t seed);

} // namespace paretune::bodyparts
