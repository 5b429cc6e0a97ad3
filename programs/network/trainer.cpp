#include "programs/network/trainer.hpp"

#include "support/error.hpp"
#include "support/random.hpp"
#include "support/stopwatch.hpp"

#include <algorithm>
#include <future>
#include <numeric>

namespace paretune::network {

namespace {

std::vector<std::size_t> all_of(const Samples& samples) {
    std::vector<std::size_t> order(samples.count());
    std::iota(order.begin(), order.end(), 0);
    return order;
}

/// Fewer than `most`, or none, near the end.
std::span<const std::size_t> piece(std::span<const std::size_t> order, std::size_t first, std::size_t most) {
    order = order.subspan(std::min(first, order.size()));
    return order.first(std::min(most, order.size()));
}

} // namespace

Trainer::Trainer(const Model& model, const Training& training, const Setup& setup)
    : training_(training), messages_(setup.devices.size()) {
    for (std::size_t rank = 0; rank < setup.devices.size(); ++rank) {
        replicas_.emplace_back(model, training, setup, rank);
    }
}

/// On a thread each, since some drivers work in the thread that calls them.
void Trainer::on_each(const std::function<void(Replica&, std::size_t)>& action) {
    std::vector<std::future<void>> others;
    for (std::size_t rank = 1; rank < replicas_.size(); ++rank) {
        others.push_back(std::async(std::launch::async, [&, rank] { action(replicas_[rank], rank); }));
    }
    action(replicas_[0], 0);
    for (std::future<void>& other : others) {
        other.get();
    }
}

std::size_t Trainer::step(const Samples& samples, std::span<const std::size_t> chosen, double rate) {
    on_each([&](Replica& replica, std::size_t rank) {
        replica.differentiate(samples, piece(chosen, rank * replica.share(), replica.share()));
        if (replicas_.size() > 1) {
            replica.send(messages_[rank]);
        }
    });
    on_each([&](Replica& replica, std::size_t rank) {
        for (std::size_t sender = 0; sender < replicas_.size(); ++sender) {
            if (sender != rank) {
                replica.receive(messages_[sender], sender);
            }
        }
        replica.descend(rate);
    });
    return replicas_.size() * replicas_.size() * messages_[0].size() * sizeof messages_[0][0];
}

Progress Trainer::train(const Samples& samples, const std::function<void(const Progress&)>& report) {
    Random random(~static_cast<std::uint64_t>(training_.seed));
    std::vector<std::size_t> order = all_of(samples);
    const double total = static_cast<double>(training_.epochs) * order.size();
    const Stopwatch stopwatch;
    Progress progress;
    while (progress.epoch < training_.epochs) {
        random.shuffle(order);
        for (std::size_t first = 0; first < order.size(); first += training_.batch) {
            const std::span chosen = piece(order, first, training_.batch);
            progress.bytes_exchanged += step(samples, chosen, training_.rate * (1 - progress.samples / total));
            progress.samples += chosen.size();
        }
        ++progress.epoch;
        progress.loss = 0;
        for (const Replica& replica : replicas_) {
            progress.loss += replica.take_loss() / order.size();
        }
        if (!std::isfinite(progress.loss)) {
            throw RunError("the weights diverged in epoch {}; lower the rate from {}", progress.epoch, training_.rate);
        }
        progress.seconds = stopwatch.seconds();
        report(progress);
    }
    // From here on, every replica scores with the weights that all have agreed on.
    on_each([](Replica& replica, std::size_t) { replica.descend(0); });
    return progress;
}

std::vector<int> Trainer::classify(const Samples& samples) {
    const std::vector<std::size_t> order = all_of(samples);
    std::vector<int> classes(order.size());
    on_each([&](Replica& replica, std::size_t rank) {
        const std::size_t share = replica.share();
        for (std::size_t first = rank * share; first < order.size(); first += replicas_.size() * share) {
            const std::span chosen = piece(order, first, share);
            const std::vector<float> scores = replica.score(samples, chosen);
            const std::size_t count = scores.size() / chosen.size();
            for (std::size_t slot = 0; slot < chosen.size(); ++slot) {
                const std::span own = std::span(scores).subspan(slot * count, count);
                classes[chosen[slot]] = static_cast<int>(std::ranges::max_element(own) - own.begin());
            }
        }
    });
    return classes;
}

} // namespace paretune::network
