#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace paretune::cluster {

/// The coordinator has a thread for each station and each search, and only the one that holds the baton runs. It is
/// passed on only while waiting, so the ledger, the store and the strategies need no locks of their own.
class Baton {
public:
    /// It must change nothing, since whichever thread passes the baton on evaluates it.
    using Condition = std::function<bool()>;

    void lock() { mutex_.lock(); }
    void unlock();

    /// Lets others run until one of them announces a change that meets `condition`, or for `seconds`.
    void pause(double seconds, const Condition& condition);

    /// These two also look every second, so that conditions may rest on time. They throw Interrupted once stopped.
    void wait_until(const Condition& condition);
    void wait_for_news();

    /// Lets others run during `action`, which must touch nothing that they share.
    auto passed_during(const auto& action) {
        unlock();
        const auto take_back = [](Baton* baton) { baton->lock(); };
        const std::unique_ptr<Baton, decltype(take_back)> guard(this, take_back);
        return action();
    }

    void announce() { has_news_ = true; }

    void stop() { is_stopped_ = has_news_ = true; }
    bool is_stopped() const { return is_stopped_; }
    void throw_if_stopped() const;

private:
    struct Sleeper {
        const Condition* condition;
        std::condition_variable alarm;
    };

    void wait_once(const Condition& condition);
    /// Waking them all would cost a switch of threads for each station, several times for each configuration.
    void wake_those_concerned();

    std::mutex mutex_;
    std::list<Sleeper> sleepers_;
    bool has_news_ = false;
    bool is_stopped_ = false;
};

} // namespace paretune::cluster
