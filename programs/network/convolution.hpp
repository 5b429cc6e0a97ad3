#pragma once

#include "programs/network/layers.hpp"

namespace paretune::network {

/// A dense layer is the case of one pixel, with `in` as its channels.
void wire_convolution(Wiring& wiring, Shape in);

/// Whether `layer` is a convolution that can do the work of `reader`, and would be the faster for it.
bool takes_pool(const Layer& layer, const Port& input, const Layer& reader);
void wire_pooled_convolution(Wiring& wiring);

} // namespace paretune::network
