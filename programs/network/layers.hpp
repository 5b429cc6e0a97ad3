#pragma once

#include "programs/network/machine.hpp"

namespace paretune::network {

/// A layer's output for a batch, as the layer itself or one of its readers sees it.
struct Port {
    Shape shape;
    View values;
    /// Without a buffer if no weight comes before it.
    View gradient;
    /// Whether this reader adds to the gradient that another has written.
    bool adds = false;

    bool wants_gradient() const { return gradient.buffer.handle != nullptr; }
};

/// One layer's surroundings, and the launches that `wire` writes for it.
struct Wiring {
    Machine& machine;
    const Layer& layer;
    int batch;
    /// Whether to use few, long work-items that each do the work of several launches.
    bool fuses;
    /// A max pool that this convolution does too. `output` is then the pool's.
    const Layer* pool = nullptr;
    std::vector<Port> inputs;
    Port output;
    View weights;
    View gradients;
    Steps forward;
    Steps backward;
};

void wire(Wiring& wiring);

} // namespace paretune::network
