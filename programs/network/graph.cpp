#include "programs/network/graph.hpp"

#include "support/error.hpp"
#include "support/random.hpp"

#include <algorithm>

namespace paretune::network {

namespace {

using Kind = Layer::Kind;

constexpr double most_weights = 1 << 27;

/// The number of windows along an axis. Padding centres them as TensorFlow's "same" does.
int place_windows(const Layer& layer, Sweep& sweep, int extent, Shape input) {
    if (layer.is_padded) {
        const int windows = (extent + sweep.stride - 1) / sweep.stride;
        sweep.before = std::max((windows - 1) * sweep.stride + sweep.size - extent, 0) / 2;
        return windows;
    }
    if (sweep.size > extent) {
        throw InputError("{}: a window of {} x {} does not fit its input of {}; lower \"size\"{}", layer.place,
                         layer.down.size, layer.across.size, input.text(),
                         layer.kind == Kind::convolution ? R"(, or set "padding": "same")" : "");
    }
    return (extent - sweep.size) / sweep.stride + 1;
}

Shape joined_shape(const Layer& layer, const std::vector<Layer>& layers) {
    Shape shape = layers[layer.inputs[0]].shape;
    for (std::size_t index = 1; index < layer.inputs.size(); ++index) {
        const Shape other = layers[layer.inputs[index]].shape;
        const bool is_sum = layer.kind == Kind::add;
        if (other.height != shape.height || other.width != shape.width || (is_sum && other != shape)) {
            throw InputError("{}: its inputs are {} and {}; give them the same {}", layer.place,
                             layers[layer.inputs[0]].shape.text(), other.text(), is_sum ? "shape" : "rows and columns");
        }
        shape.channels += is_sum ? 0 : other.channels;
    }
    return shape;
}

/// Sets the shape, and returns the inputs that each unit weighs.
double fit_layer(Layer& layer, const std::vector<Layer>& layers) {
    const Shape input = layers[layer.inputs[0]].shape;
    switch (layer.kind) {
    case Kind::dense:
        layer.shape = {1, 1, layer.units};
        return input.size();
    case Kind::lstm:
        layer.shape = {layer.gives_sequence ? input.height : 1, 1, layer.units};
        return input.width * input.channels;
    case Kind::add:
    case Kind::concat:
        layer.shape = joined_shape(layer, layers);
        return 0;
    default:
        const bool is_weighted = layer.kind == Kind::convolution;
        layer.shape = {place_windows(layer, layer.down, input.height, input),
                       place_windows(layer, layer.across, input.width, input),
                       is_weighted ? layer.units : input.channels};
        return is_weighted ? 1.0 * layer.down.size * layer.across.size * input.channels : 0;
    }
}

/// Forget gates start open and input gates shut, each unit to its own degree, so that some remember for as long as a
/// sequence lasts (Tallec and Ollivier's chrono initialisation).
void set_time_scales(float* biases, int units, int steps, Random& random) {
    for (int unit = 0; unit < units; ++unit) {
        biases[units + unit] = static_cast<float>(std::log(1 + random.uniform() * steps));
        biases[unit] = -biases[units + unit];
    }
}

} // namespace

void Graph::fit(Shape input, int classes) {
    layers.front().shape = input;
    int total = 0;
    for (std::size_t index = 1; index < layers.size(); ++index) {
        Layer& layer = layers[index];
        layer.units = layer.units == 0 ? classes : layer.units;
        const double fan_in = fit_layer(layer, layers);
        if (layer.shape.size() > most_features) {
            throw InputError("{}: its output of {} has over 2^24 numbers; use fewer units, or pool first", layer.place,
                             layer.shape.text());
        }
        const double count = fan_in == 0                ? 0
                             : layer.kind == Kind::lstm ? (fan_in + 1 + layer.units) * 4 * layer.units
                                                        : (fan_in + 1) * layer.units;
        if (total + count > most_weights) {
            throw InputError("{}: its {} weights bring the graph past 2^27; use fewer units, or pool first",
                             layer.place, count);
        }
        layer.fan_in = static_cast<int>(fan_in);
        layer.weights_at = total;
        layer.weight_count = static_cast<int>(count);
        total += (layer.weight_count + widest_vector - 1) / widest_vector * widest_vector;
    }
    weight_count = total;
    const Layer& last = layers.back();
    if (last.shape.pixels() != 1 || last.shape.channels < classes) {
        throw InputError(R"({}: the last layer gives {}, but there are {} classes; end with {{"type": "dense"}})",
                         last.place, last.shape.text(), classes);
    }
    if (total == 0) {
        throw InputError(R"({}: no layer has weights to learn; end with {{"type": "dense"}})", last.place);
    }
}

std::vector<float> Graph::first_weights(std::uint64_t seed) const {
    Random random(seed);
    std::vector<float> weights(weight_count);
    for (const Layer& layer : layers) {
        if (layer.weight_count == 0) {
            continue;
        }
        const int columns = layer.kind == Kind::lstm ? 4 * layer.units : layer.units;
        float* const own = &weights[layer.weights_at];
        for (int row = 0; row < layer.weight_count / columns; ++row) {
            // Uniform, with the variance that keeps a signal's size from layer to layer.
            const double gain = row == layer.fan_in ? 0 : layer.activation == Activation::relu ? 2 : 1;
            const double reach = std::sqrt(3 * gain / (row < layer.fan_in ? layer.fan_in : layer.units));
            std::generate_n(own + row * columns, columns, [&] { return reach * (2 * random.uniform() - 1); });
        }
        if (layer.kind == Kind::lstm) {
            set_time_scales(own + layer.fan_in * columns, layer.units, layers[layer.inputs[0]].shape.height, random);
        }
    }
    return weights;
}

} // namespace paretune::network
