#include "programs/reduce/dealer.hpp"

#include <algorithm>

namespace paretune::reduce {
namespace {

/// In a shorter chunk, the launch would cost about as much as the work.
constexpr double shortest_seconds = 2e-4;
/// The part of its due that a worker takes at once. The rest is left in case the speeds change.
constexpr double boldness = 0.6;
/// The part of the largest chunk, or of the table, on which a worker's speed is first measured.
constexpr double trial_part = 1.0 / 32;
constexpr double memory_of_pace = 0.9;

} // namespace

Dealer::Dealer(std::size_t rows, std::size_t workers, std::size_t largest, bool is_uniform)
    : rows_(rows), largest_(std::clamp<std::size_t>(largest, 1, rows)), is_uniform_(is_uniform || workers == 1),
      paces_(workers) {}

void Dealer::rewind() {
    const std::scoped_lock lock(mutex_);
    next_ = 0;
}

void Dealer::stop() {
    const std::scoped_lock lock(mutex_);
    next_ = rows_;
}

double Dealer::suitable_rows(std::size_t worker) const {
    const auto largest = static_cast<double>(largest_);
    const double speed = paces_[worker].speed();
    if (speed == 0) {
        return largest * trial_part;
    }
    double together = 0;
    double fastest = 0;
    for (const Pace& pace : paces_) {
        together += pace.speed() > 0 ? pace.speed() : speed;
        fastest = std::max(fastest, pace.speed());
    }
    const double due = static_cast<double>(rows_ - next_) * speed / together;
    return std::max(std::min(due * boldness, largest * speed / fastest), speed * shortest_seconds);
}

Chunk Dealer::deal(std::size_t worker) {
    const std::scoped_lock lock(mutex_);
    const std::size_t wanted =
        is_uniform_ ? largest_ : static_cast<std::size_t>(std::clamp<double>(suitable_rows(worker), 1, largest_));
    const Chunk chunk{next_, std::min(wanted, rows_ - next_)};
    next_ += chunk.count;
    return chunk;
}

void Dealer::record(std::size_t worker, std::size_t rows, double seconds) {
    const std::scoped_lock lock(mutex_);
    Pace& pace = paces_[worker];
    pace = {pace.rows * memory_of_pace + static_cast<double>(rows), pace.seconds * memory_of_pace + seconds};
}

} // namespace paretune::reduce
