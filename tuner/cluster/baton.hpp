#pragma once

#include "tuner/measure/interrupt.hpp"

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace paretune::cluster {

/// The coordinator has a thread for each station and each search, and only the one that holds the baton runs. It is
/// passed on only while waiting, so the ledger, the store and the strategies need no locks of their own.
class Baton {
public:
    void lock() { mutex_.lock(); }
    void unlock() { mutex_.unlock(); }

    /// Lets others run until one of them announces a change, or for `seconds`.
    void pause(double seconds) {
        std::unique_lock lock(mutex_, std::adopt_lock);
        changed_.wait_for(lock, std::chrono::duration<double>(seconds));
        lock.release();
    }

    /// The same for at most a second, so that conditions may rest on time. Throws Interrupted once stopped.
    void wait() {
        throw_if_stopped();
        pause(1);
        throw_if_stopped();
    }

    void wait_until(const auto& condition) {
        while (!condition()) {
            wait();
        }
    }

    /// Lets others run during `action`, which must touch nothing that they share.
    auto passed_during(const auto& action) {
        unlock();
        const auto take_back = [](Baton* baton) { baton->lock(); };
        const std::unique_ptr<Baton, decltype(take_back)> guard(this, take_back);
        return action();
    }

    void announce() { changed_.notify_all(); }

    void stop() {
        is_stopped_ = true;
        announce();
    }

    bool is_stopped() const { return is_stopped_; }

    void throw_if_stopped() const {
        if (is_stopped_) {
            throw measure::Interrupted();
        }
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_stopped_ = false;
};

} // namespace paretune::cluster
