#include "programs/network/replica.hpp"

#include "programs/network/convolution.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace paretune::network {

namespace {

void replay(const Steps& steps) {
    for (const auto& step : steps) {
        step();
    }
}

/// No stripe spans two layers, whose gradients differ too much in size to share their levels.
std::vector<int> stripe_starts(const Graph& graph) {
    std::vector<int> starts;
    for (const Layer& layer : graph.layers) {
        for (int at = 0; at < layer.weight_count; at += stripe_rows * stripe_lanes) {
            starts.push_back(layer.weights_at + at);
        }
    }
    starts.push_back(graph.weight_count);
    return starts;
}

} // namespace

Replica::Replica(const Model& model, const Training& training, const Setup& setup, std::size_t rank)
    : machine_(setup.devices[rank], setup.tiling, setup.flags), training_(training),
      share_(static_cast<int>((training.batch + setup.devices.size() - 1) / setup.devices.size())),
      weight_count_(model.graph.weight_count), rank_(static_cast<int>(rank)),
      replicas_(static_cast<int>(setup.devices.size())),
      stripe_starts_(setup.bits == 1 ? machine_.table(stripe_starts(model.graph)) : Table()),
      message_words_(setup.bits == 1 ? (stripe_starts_.size - 1) * (stripe_rows / 32 + 2) * stripe_lanes
                                     : weight_count_),
      input_(machine_.zeros(share_ * (model.graph.input().size() + 1))), weights_(machine_.zeros(weight_count_)),
      foreseen_(setup.bits == 1 ? machine_.zeros(weight_count_) : weights_),
      errors_(setup.bits == 1 ? machine_.zeros(weight_count_) : View()), velocities_(machine_.zeros(weight_count_)),
      messages_(machine_.zeros(std::int64_t{replicas_} * message_words_)), losses_(machine_.zeros(share_)) {
    staging_.resize(input_.buffer.bytes / sizeof(float));
    set_weights(model.weights);
    const View own_message = messages_ + std::int64_t{rank_} * message_words_;
    const View gradients = setup.bits == 1 ? machine_.zeros(weight_count_) : own_message;
    // Fusing saves work and launches, but leaves a GPU too few work-items.
    wire_layers(model.graph, gradients, setup.fused < 0 ? machine_.device().is_cpu() : setup.fused == 1);
    machine_.launch(backward_, "cross_entropy", share_, 1, share_, model.graph.classes(), 1.0F / training.batch,
                    scores_.values.buffer, input_.buffer, static_cast<int>(staging_.size() - share_),
                    scores_.gradient.buffer, losses_.buffer);
    std::ranges::reverse(backward_);
    if (setup.bits == 1) {
        const int stripes = stripe_starts_.size - 1;
        machine_.launch(backward_, "quantize", stripes * machine_.vectors(stripe_lanes), 1, stripes,
                        stripe_starts_.buffer, gradients.buffer, static_cast<float>(training.momentum),
                        static_cast<float>(training.clip / replicas_), velocities_.buffer, errors_.buffer,
                        own_message.buffer, own_message.at);
    }
    // A batch without samples changes nothing.
    differentiate({model.graph.input()}, {});
    descend(0);
    machine_.device().finish();
}

/// Leaves `backward_` in reverse order.
void Replica::wire_layers(const Graph& graph, const View& gradients, bool fuses) {
    // Going backwards, a layer's last reader comes first and overwrites its gradient. The others add to it.
    std::vector<std::size_t> last_reader(graph.layers.size());
    std::vector<int> readers(graph.layers.size());
    for (std::size_t index = 0; index < graph.layers.size(); ++index) {
        for (const std::size_t input : graph.layers[index].inputs) {
            last_reader[input] = index;
            ++readers[input];
        }
    }
    std::map<std::size_t, Port> ports = {{0, {graph.input(), input_}}};
    for (std::size_t index = 1; index < graph.layers.size(); ++index) {
        if (ports.contains(index)) {
            continue; // A pool that its convolution has done.
        }
        const Layer& layer = graph.layers[index];
        Wiring wiring{machine_, layer, share_, fuses};
        for (std::set<std::size_t> seen; const std::size_t input : layer.inputs) {
            wiring.inputs.push_back(ports[input]);
            wiring.inputs.back().adds = last_reader[input] != index || !seen.insert(input).second;
        }
        if (const Layer& reader = graph.layers[last_reader[index]];
            fuses && readers[index] == 1 && takes_pool(layer, wiring.inputs[0], reader)) {
            wiring.pool = &reader;
        }
        const std::size_t made = wiring.pool == nullptr ? index : last_reader[index];
        const Shape shape = graph.layers[made].shape;
        wiring.output = {shape, machine_.zeros(share_ * shape.size())};
        if (layer.weight_count > 0 || std::ranges::any_of(wiring.inputs, &Port::wants_gradient)) {
            wiring.output.gradient = machine_.zeros(share_ * shape.size());
        }
        wiring.weights = foreseen_ + layer.weights_at;
        wiring.gradients = gradients + layer.weights_at;
        wire(wiring);
        ports[made] = wiring.output;
        forward_.insert(forward_.end(), wiring.forward.begin(), wiring.forward.end());
        backward_.insert(backward_.end(), wiring.backward.rbegin(), wiring.backward.rend());
    }
    scores_ = ports.rbegin()->second;
}

void Replica::load(const Samples& samples, std::span<const std::size_t> chosen) {
    const std::size_t features = samples.shape.size();
    const std::span labels = std::span(staging_).last(share_);
    std::ranges::fill(labels, -1);
    for (std::size_t slot = 0; slot < chosen.size(); ++slot) {
        std::copy_n(&samples.values[chosen[slot] * features], features, &staging_[slot * features]);
        labels[slot] = samples.labels.empty() ? -1 : samples.labels[chosen[slot]];
    }
    machine_.device().write(input_.buffer, staging_.data(), input_.buffer.bytes);
}

std::vector<float> Replica::score(const Samples& samples, std::span<const std::size_t> chosen) {
    load(samples, chosen);
    replay(forward_);
    std::vector<float> scores = machine_.device().download<float>(scores_.values.buffer);
    scores.resize(chosen.size() * scores_.shape.size());
    return scores;
}

void Replica::differentiate(const Samples& samples, std::span<const std::size_t> chosen) {
    load(samples, chosen);
    replay(forward_);
    replay(backward_);
}

void Replica::send(Message& message) const {
    message.resize(message_words_);
    const std::size_t bytes = message.size() * sizeof message[0];
    machine_.device().read(messages_.buffer, message.data(), bytes, rank_ * bytes);
}

void Replica::receive(const Message& message, std::size_t sender) const {
    const std::size_t bytes = message.size() * sizeof message[0];
    machine_.device().write(messages_.buffer, message.data(), bytes, sender * bytes);
}

void Replica::descend(double rate) const {
    const auto run = [&](const char* name, std::int64_t length, int repeats, const auto&... more) {
        machine_.run(machine_.kernel(name), machine_.vectors(length), repeats, static_cast<float>(rate),
                     static_cast<float>(training_.decay), replicas_, message_words_, messages_.buffer, weights_.buffer,
                     more...);
    };
    if (stripe_starts_.size > 0) {
        run("descend_by_signs", stripe_rows * stripe_lanes, stripe_starts_.size - 1, stripe_starts_.buffer,
            errors_.buffer, foreseen_.buffer);
    } else {
        run("descend", weight_count_, 1, static_cast<float>(training_.momentum), static_cast<float>(training_.clip),
            velocities_.buffer);
    }
    machine_.device().flush();
}

double Replica::take_loss() const {
    const std::vector<float> losses = machine_.device().download<float>(losses_.buffer);
    machine_.device().fill(losses_.buffer, 0.0F);
    return std::accumulate(losses.begin(), losses.end(), 0.0);
}

std::vector<float> Replica::weights() const {
    return machine_.device().download<float>(weights_.buffer);
}

void Replica::set_weights(const std::vector<float>& weights) const {
    for (const View& copy : {weights_, foreseen_}) {
        machine_.device().write(copy.buffer, weights.data(), weights.size() * sizeof(float));
    }
}

} // namespace paretune::network
