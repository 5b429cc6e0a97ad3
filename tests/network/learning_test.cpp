#include "programs/network/generated.hpp"
#include "programs/network/trainer.hpp"
#include "support/random.hpp"
#include "tests/harness/fixtures.hpp"
#include "tests/network/plain.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace paretune::network {
namespace {

Model model_of(const std::string& layers, Shape input, int classes) {
    const testing::Folder folder;
    Graph graph = read_job(folder.write("graph.json", R"({"layers": [)" + layers + "]}")).graph;
    graph.fit(input, classes);
    return {graph, {}, graph.first_weights(1)};
}

Samples noise(Shape shape, int count) {
    Random random(count);
    Samples samples{shape, std::vector<float>(count * shape.size()), std::vector<int>(count)};
    std::ranges::generate(samples.values, [&] { return random.normal(); });
    std::ranges::generate(samples.labels, [&] { return random.below(3); });
    return samples;
}

Setup setup_of(int replicas, int bits = 32, const gemm::Tiling& tiling = {}) {
    host::compile_once_for_all_group_sizes();
    Setup setup{.bits = bits, .tiling = tiling};
    std::generate_n(std::back_inserter(setup.devices), replicas, host::open_device);
    return setup;
}

std::vector<std::size_t> all_of(const Samples& samples) {
    std::vector<std::size_t> all(samples.count());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

/// The kernels' loss and gradient against plain loops and their central differences.
void check_gradient(const std::string& layers, Shape input, int count, const gemm::Tiling& tiling = {}, int fused = 1) {
    INFO(layers);
    Model model = model_of(layers, input, 3);
    Random random(2);
    for (float& weight : model.weights) {
        weight += static_cast<float>(0.1 * random.normal());
    }
    const Samples samples = noise(input, count);
    // One place in the batch stays empty, and a second pass must not see what the first left behind.
    Setup setup = setup_of(1, 32, tiling);
    setup.fused = fused;
    Replica replica(model, {.batch = count + 1}, setup, 0);
    replica.differentiate(samples, all_of(samples));
    std::vector<double> weights(model.weights.begin(), model.weights.end());
    CHECK(replica.take_loss() / count == doctest::Approx(plain_loss(model.graph, weights, samples)).epsilon(1e-4));
    replica.differentiate(samples, all_of(samples));
    Message gradient;
    replica.send(gradient);

    const auto loss_with = [&](std::size_t at, double change) {
        weights[at] = model.weights[at] + change;
        return plain_loss(model.graph, weights, samples) * count / (count + 1);
    };
    double worst = 0;
    double largest = 0;
    for (std::size_t at = 0; at < weights.size(); ++at) {
        const double slope = (loss_with(at, 1e-7) - loss_with(at, -1e-7)) / 2e-7;
        weights[at] = model.weights[at];
        const double error = std::abs(std::bit_cast<float>(gradient[at]) - slope);
        worst = error <= worst ? worst : std::isnan(error) ? HUGE_VAL : error;
        largest = std::max(largest, std::abs(slope));
    }
    CHECK(largest > 0.01);
    CHECK(worst < 1e-4 * largest);
}

const std::string pictures =
    R"({"type": "convolution", "filters": 3, "size": [3, 2], "padding": "same", "activation": "tanh"},
    {"type": "max_pool", "size": 3, "stride": [1, 2]},
    {"type": "convolution", "filters": 18, "size": 3, "stride": 2, "padding": "same", "activation": "relu"},
    {"type": "average_pool", "size": 2, "stride": 1}, {"type": "dense"})";

const std::string sequences = R"({"type": "convolution", "filters": 2, "size": [2, 1], "stride": [1, 3]},
    {"type": "lstm", "units": 5, "sequence": true}, {"type": "lstm", "units": 3}, {"type": "dense"})";

const std::string branches = R"({"type": "convolution", "name": "a", "filters": 2, "size": 1, "activation": "sigmoid"},
    {"type": "convolution", "name": "b", "filters": 2, "size": 3, "padding": "same"},
    {"type": "add", "name": "sum", "inputs": ["a", "b", "a"], "activation": "tanh"},
    {"type": "concat", "inputs": ["input", "sum", "b"]}, {"type": "max_pool"},
    {"type": "dense", "name": "c", "units": 3, "activation": "relu"},
    {"type": "lstm", "name": "d", "input": "a", "units": 3},
    {"type": "average_pool", "name": "e", "input": "a", "size": 3}, {"type": "concat", "inputs": ["c", "d", "e"]},
    {"type": "dense"})";

/// Each convolution can do its pool's work. The first one's result has three readers, so their gradients add up.
const std::string fusable = R"({"type": "convolution", "filters": 4, "size": [2, 3], "activation": "tanh"},
    {"type": "max_pool", "name": "a", "size": [1, 2]},
    {"type": "convolution", "name": "b", "filters": 17, "size": 3, "padding": "same", "activation": "relu"},
    {"type": "convolution", "input": "a", "filters": 3, "size": [2, 1], "stride": [2, 1]},
    {"type": "max_pool", "name": "c", "size": 2, "stride": [2, 3]},
    {"type": "max_pool", "name": "d", "input": "b", "size": [3, 2], "stride": 3},
    {"type": "average_pool", "name": "e", "input": "a", "size": [5, 2], "stride": 3},
    {"type": "concat", "inputs": ["c", "d", "e"]}, {"type": "dense"})";

const std::string dense = R"({"type": "dense", "units": 20, "activation": "tanh"}, {"type": "dense"})";

std::vector<float> trained_weights(const Setup& setup, double& bytes) {
    Trainer trainer(model_of(dense, {1, 1, 6}, 3), {.epochs = 2, .batch = 5, .decay = 0.01}, setup);
    bytes = trainer.train(noise({1, 1, 6}, 7), [](const Progress&) {}).bytes_exchanged;
    for (const Replica& replica : trainer.replicas()) {
        CHECK(replica.weights() == trainer.replicas()[0].weights());
    }
    return trainer.replicas()[0].weights();
}

double recall_accuracy(const std::string& layers) {
    const Samples taught = draw_recall(4096, 12, 1, Part::train);
    const Samples unseen = draw_recall(512, 12, 1, Part::test);
    Trainer trainer(model_of(layers, taught.shape, recall_symbols), {.epochs = 4, .batch = 32, .rate = 0.5},
                    setup_of(1));
    trainer.train(taught, [](const Progress&) {});
    const std::vector<int> classes = trainer.classify(unseen);
    return std::inner_product(classes.begin(), classes.end(), unseen.labels.begin(), 0.0, std::plus(),
                              std::equal_to()) /
           classes.size();
}

// Oclgrind runs this suite too.
TEST_SUITE("tiny") {
    TEST_CASE("gradients agree with finite differences") {
        check_gradient(pictures, {6, 7, 2}, 2);
        check_gradient(sequences, {4, 5, 1}, 3);
        check_gradient(branches, {4, 5, 1}, 2);
    }

    TEST_CASE("so they do with a GPU's tiles, and when a sum is cut into slices") {
        const gemm::Tiling tiling{2, 2, 4, 4, 2, 2, 8};
        check_gradient(pictures, {6, 7, 2}, 1, tiling);
        check_gradient(R"({"type": "convolution", "filters": 3, "size": 1}, {"type": "average_pool", "size": 19})",
                       {19, 19, 1}, 2, tiling);
    }

    TEST_CASE("so they do whether or not layers are fused") {
        check_gradient(fusable, {6, 13, 1}, 2);
        check_gradient(fusable, {6, 13, 1}, 2, {}, 0);
        check_gradient(sequences, {4, 5, 1}, 3, {}, 0);
        check_gradient(R"({"type": "lstm", "units": 17}, {"type": "dense"})", {3, 1, 1}, 5);
        // With a GPU's tiles, and enough windows to be cut into slices.
        check_gradient(R"({"type": "convolution", "filters": 3, "size": 1}, {"type": "max_pool", "size": [1, 2]},
                       {"type": "average_pool", "size": 19})",
                       {19, 38, 1}, 2, {2, 2, 4, 4, 2, 2, 8});
    }

    TEST_CASE("1-bit messages add up to the gradients, because their errors are fed back") {
        const Model model = model_of(dense, {1, 1, 6}, 3);
        const Samples samples = noise({1, 1, 6}, 2);
        const auto movement = [&](int bits, int steps) {
            Replica replica(model, {.batch = 2, .momentum = 0, .clip = 100}, setup_of(1, bits), 0);
            std::vector<double> moved(model.weights.size());
            for (int step = 0; step < steps; ++step) {
                replica.set_weights(model.weights);
                replica.differentiate(samples, all_of(samples));
                replica.descend(1);
                for (std::size_t at = 0; const float weight : replica.weights()) {
                    moved[at] += (weight - model.weights[at]) / steps;
                    ++at;
                }
            }
            return moved;
        };
        const std::vector<double> exact = movement(32, 1);
        const auto distance = [&](const std::vector<double>& moved) {
            return std::inner_product(moved.begin(), moved.end(), exact.begin(), 0.0, std::plus(),
                                      [](double a, double b) { return std::abs(a - b); });
        };
        const double once = distance(movement(1, 1));
        CHECK(once > 0);
        CHECK(distance(movement(1, 20)) < once / 3);
    }
}

TEST_CASE("replicas learn what one device does, and stay equal to the last bit") {
    double alone_bytes = 0;
    double shared_bytes = 0;
    const std::vector<float> alone = trained_weights(setup_of(1), alone_bytes);
    const std::vector<float> shared = trained_weights(setup_of(3), shared_bytes);
    CHECK(std::ranges::equal(alone, shared, [](float a, float b) { return std::abs(a - b) < 1e-5; }));
    CHECK(alone_bytes == 0);
    // In each of four steps, three messages are read and six written.
    CHECK(shared_bytes == 4 * 9 * sizeof(float) * alone.size());
    CHECK(trained_weights(setup_of(2, 1), shared_bytes) != alone);
}

TEST_CASE("an LSTM recalls the first symbol of a sequence, which its mean does not tell") {
    CHECK(recall_accuracy(R"({"type": "lstm", "units": 16}, {"type": "dense"})") > 0.95);
    CHECK(recall_accuracy(R"({"type": "average_pool", "size": [12, 1]}, {"type": "dense"})") < 0.4);
}

} // namespace
} // namespace paretune::network
