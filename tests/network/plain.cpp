#include "tests/network/plain.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::network {
namespace {

using Kind = Layer::Kind;
using Values = std::vector<double>;

double sigmoid(double x) {
    return 1 / (1 + std::exp(-x));
}

/// The rows of `weights`, one for each input, and then the biases.
Values affine(const Values& inputs, const double* weights, int units) {
    Values sums(weights + inputs.size() * units, weights + (inputs.size() + 1) * units);
    for (std::size_t at = 0; at < inputs.size() * units; ++at) {
        sums[at % units] += inputs[at / units] * weights[at];
    }
    return sums;
}

Values window_at(const Layer& layer, const Values& input, Shape shape, int row, int column) {
    Values window;
    for (int tap = 0; tap < layer.down.size * layer.across.size; ++tap) {
        const int y = row * layer.down.stride - layer.down.before + tap / layer.across.size;
        const int x = column * layer.across.stride - layer.across.before + tap % layer.across.size;
        const bool is_inside = y >= 0 && y < shape.height && x >= 0 && x < shape.width;
        for (int channel = 0; channel < shape.channels; ++channel) {
            window.push_back(is_inside ? input[(y * shape.width + x) * shape.channels + channel] : 0);
        }
    }
    return window;
}

Values pooled(const Values& window, std::size_t channels, bool is_max) {
    Values result(channels, is_max ? -HUGE_VAL : 0);
    for (std::size_t at = 0; at < window.size(); ++at) {
        double& own = result[at % channels];
        own = is_max ? std::max(own, window[at]) : own + window[at] * channels / window.size();
    }
    return result;
}

Values slide(const Layer& layer, const Values& input, Shape shape, const double* weights) {
    Values output;
    for (int pixel = 0; pixel < layer.shape.pixels(); ++pixel) {
        const Values window = window_at(layer, input, shape, pixel / layer.shape.width, pixel % layer.shape.width);
        const Values result = layer.kind == Kind::convolution
                                  ? affine(window, weights, layer.units)
                                  : pooled(window, shape.channels, layer.kind == Kind::max_pool);
        output.insert(output.end(), result.begin(), result.end());
    }
    return output;
}

Values lstm(const Layer& layer, const Values& input, const double* weights) {
    const int units = layer.units;
    const double* const recurrent = weights + (layer.fan_in + 1) * 4 * units;
    Values cell(units);
    Values state(units);
    Values sequence;
    for (auto step = input.begin(); step != input.end(); step += layer.fan_in) {
        Values gates = affine({step, step + layer.fan_in}, weights, 4 * units);
        for (int at = 0; at < 4 * units * units; ++at) {
            gates[at % (4 * units)] += state[at / (4 * units)] * recurrent[at];
        }
        for (int unit = 0; unit < units; ++unit) {
            cell[unit] =
                sigmoid(gates[units + unit]) * cell[unit] + sigmoid(gates[unit]) * std::tanh(gates[2 * units + unit]);
            state[unit] = sigmoid(gates[3 * units + unit]) * std::tanh(cell[unit]);
        }
        sequence.insert(sequence.end(), state.begin(), state.end());
    }
    return layer.gives_sequence ? sequence : state;
}

Values join(const Graph& graph, const Layer& layer, const std::vector<Values>& outputs) {
    Values joined(layer.shape.size());
    int offset = 0;
    for (const std::size_t input : layer.inputs) {
        const int channels = graph.layers[input].shape.channels;
        for (std::size_t at = 0; at < outputs[input].size(); ++at) {
            joined[at / channels * layer.shape.channels + offset + at % channels] += outputs[input][at];
        }
        offset += layer.kind == Kind::concat ? channels : 0;
    }
    return joined;
}

} // namespace

Values plain_scores(const Graph& graph, const Values& weights, const float* sample) {
    std::vector<Values> outputs = {Values(sample, sample + graph.input().size())};
    for (std::size_t index = 1; index < graph.layers.size(); ++index) {
        const Layer& layer = graph.layers[index];
        const Values& input = outputs[layer.inputs[0]];
        const double* const own = weights.data() + layer.weights_at;
        Values output = layer.kind == Kind::dense  ? affine(input, own, layer.units)
                        : layer.kind == Kind::lstm ? lstm(layer, input, own)
                        : layer.inputs.size() > 1  ? join(graph, layer, outputs)
                                                   : slide(layer, input, graph.layers[layer.inputs[0]].shape, own);
        for (double& value : output) {
            value = layer.activation == Activation::relu      ? std::max(value, 0.0)
                    : layer.activation == Activation::tanh    ? std::tanh(value)
                    : layer.activation == Activation::sigmoid ? sigmoid(value)
                                                              : value;
        }
        outputs.push_back(std::move(output));
    }
    return outputs.back();
}

double plain_loss(const Graph& graph, const Values& weights, const Samples& samples) {
    double loss = 0;
    for (std::size_t index = 0; index < samples.count(); ++index) {
        const Values scores = plain_scores(graph, weights, &samples.values[index * samples.shape.size()]);
        double total = 0;
        for (const double score : scores) {
            total += std::exp(score);
        }
        loss += std::log(total) - scores[samples.labels[index]];
    }
    return loss / samples.count();
}

} // namespace paretune::network
