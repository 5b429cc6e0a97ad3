#pragma once

#include "programs/network/samples.hpp"

namespace paretune::network {

constexpr int recall_symbols = 8;

/// Ten letters of a made-up alphabet, written unsteadily on noisy squares with a stray stroke.
Samples draw_glyphs(int count, int side, int seed, Part part);

/// Sequences of random symbols, one channel for each. The class is the first symbol, so only memory can find it.
Samples draw_recall(int count, int steps, int seed, Part part);

} // namespace paretune::network
