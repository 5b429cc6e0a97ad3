#pragma once

#include "programs/network/files.hpp"
#include "programs/network/layers.hpp"

#include <span>

namespace paretune::network {

/// How the work is done, as opposed to what is learned.
struct Setup {
    /// One replica runs on each. A device may be repeated.
    std::vector<host::Device> devices;
    /// For each number of a gradient: 32 or 1.
    int bits = 32;
    /// Whether to fuse a convolution with its max pool, and an LSTM's steps: 1, 0, or -1 to suit each device.
    int fused = -1;
    gemm::Tiling tiling;
    std::vector<std::string> flags;
};

/// A gradient as it travels between replicas.
using Message = std::vector<std::uint32_t>;

/// One device's copy of a model, which takes its share of each batch. One thread at a time may use it.
class Replica {
public:
    /// Every kernel has run once when this returns, so later timings hold no compiling.
    Replica(const Model& model, const Training& training, const Setup& setup, std::size_t rank);

    /// The most samples that it takes at once.
    std::size_t share() const { return share_; }

    /// A score for each class of each chosen sample.
    std::vector<float> score(const Samples& samples, std::span<const std::size_t> chosen);

    /// Makes its message: the gradient of the chosen samples' loss, divided by the whole batch's size.
    void differentiate(const Samples& samples, std::span<const std::size_t> chosen);
    void send(Message& message) const;
    void receive(const Message& message, std::size_t sender) const;
    /// Moves the weights by the sum of its own and the received messages. With 1-bit messages, `score` uses
    /// those weights only after a rate of 0.
    void descend(double rate) const;

    /// The summed loss of all that was differentiated since the last call.
    double take_loss() const;
    std::vector<float> weights() const;
    void set_weights(const std::vector<float>& weights) const;

private:
    void wire_layers(const Graph& graph, const View& gradients, bool fuses);
    void load(const Samples& samples, std::span<const std::size_t> chosen);

    Machine machine_;
    Training training_;
    int share_;
    int weight_count_;
    int rank_;
    int replicas_;
    /// Where each stripe of a 1-bit message starts, and the last one ends. Empty for 32 bits.
    Table stripe_starts_;
    int message_words_;
    /// The samples, and then their labels.
    std::vector<float> staging_;
    View input_;
    View weights_;
    /// The weights that the layers use. With 1-bit messages they are ahead by what is in `errors_`.
    View foreseen_;
    View errors_;
    View velocities_;
    View messages_;
    View losses_;
    Port scores_;
    Steps forward_;
    Steps backward_;
};

} // namespace paretune::network
