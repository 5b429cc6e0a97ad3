#pragma once

#include "programs/network/graph.hpp"

namespace paretune::network {

struct Training {
    int epochs = 1;
    int batch = 64;
    /// At the first step. It falls evenly to zero.
    double rate = 0.05;
    double momentum = 0.9;
    double decay = 0;
    /// The bound on each number of a gradient.
    double clip = 1;
    int seed = 1;
};

/// A graph file: the layers, still without shapes, and what to train them on.
struct Job {
    Graph graph;
    Source source;
    Training training;
};

struct Model {
    Graph graph;
    Scaling scaling;
    std::vector<float> weights;
};

/// These throw InputError.
Job read_job(const std::filesystem::path& file);
Model read_model(const std::filesystem::path& file);

/// One line of JSON, and then the weights as little-endian floats.
std::string encode_model(const Model& model);

} // namespace paretune::network
