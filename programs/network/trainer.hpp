#pragma once

#include "programs/network/replica.hpp"

#include <deque>

namespace paretune::network {

struct Progress {
    int epoch = 0;
    /// The mean over the epoch.
    double loss = 0;
    /// These count from the start of training.
    double seconds = 0;
    double samples = 0;
    /// Of gradients, read from devices and written to them.
    double bytes_exchanged = 0;
};

/// Replicas that share each batch, and send their gradients to one another through the host.
class Trainer {
public:
    Trainer(const Model& model, const Training& training, const Setup& setup);

    /// Calls `report` after each epoch. Throws RunError if the weights diverge.
    Progress train(const Samples& samples, const std::function<void(const Progress&)>& report);

    /// The likeliest class of each sample.
    std::vector<int> classify(const Samples& samples);

    const std::deque<Replica>& replicas() const { return replicas_; }

private:
    /// Returns the bytes that it exchanged.
    std::size_t step(const Samples& samples, std::span<const std::size_t> chosen, double rate);
    void on_each(const std::function<void(Replica&, std::size_t rank)>& action);

    Training training_;
    std::deque<Replica> replicas_;
    std::vector<Message> messages_;
};

} // namespace paretune::network
