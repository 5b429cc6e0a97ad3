#pragma once

#include "programs/network/files.hpp"

namespace paretune::network {

/// One sample's scores, by plain loops in double precision.
std::vector<double> plain_scores(const Graph& graph, const std::vector<double>& weights, const float* sample);

/// The mean cross-entropy of all the samples.
double plain_loss(const Graph& graph, const std::vector<double>& weights, const Samples& samples);

} // namespace paretune::network
