#pragma once

#include "programs/network/samples.hpp"

namespace paretune::network {

/// In floats. Each layer's weights are filled up to a multiple of it.
constexpr int widest_vector = 16;

/// In the order of kernels/network/activation.cl.
enum class Activation { linear, relu, tanh, sigmoid };

/// How a window moves along one axis.
struct Sweep {
    int size = 1;
    int stride = 1;
    /// Zeros before the first value, once the graph has its shapes.
    int before = 0;
};

struct Layer {
    enum class Kind { input, dense, convolution, max_pool, average_pool, lstm, add, concat };

    Kind kind = Kind::input;
    /// "file: layers[2]", for messages.
    std::string place;
    /// Earlier layers.
    std::vector<std::size_t> inputs;
    /// Units or filters. 0 stands for the number of classes.
    int units = 0;
    Sweep down;
    Sweep across;
    bool is_padded = false;
    bool gives_sequence = false;
    Activation activation = Activation::linear;

    /// The rest is set with the graph's shapes.
    Shape shape;
    /// The inputs that each unit weighs. Its weights are that many rows, a row of biases and, in an LSTM, a row for
    /// each earlier output.
    int fan_in = 0;
    int weights_at = 0;
    int weight_count = 0;
};

/// The first layer is the input, and the last gives a score for each class.
struct Graph {
    std::vector<Layer> layers;
    /// The layers as JSON.
    std::string text;
    /// With the filling after each layer's.
    int weight_count = 0;

    /// Works out every layer's shape and weights. Throws InputError.
    void fit(Shape input, int classes);

    Shape input() const { return layers.front().shape; }
    int classes() const { return static_cast<int>(layers.back().shape.size()); }
    std::vector<float> first_weights(std::uint64_t seed) const;
};

} // namespace paretune::network
