#include "tuner/cluster/baton.hpp"

#include "tuner/measure/interrupt.hpp"

#include <utility>

namespace paretune::cluster {

void Baton::wake_those_concerned() {
    if (!std::exchange(has_news_, false)) {
        return;
    }
    for (Sleeper& sleeper : sleepers_) {
        if (is_stopped_ || (*sleeper.condition)()) {
            sleeper.alarm.notify_one();
        }
    }
}

void Baton::unlock() {
    wake_those_concerned();
    mutex_.unlock();
}

void Baton::pause(double seconds, const Condition& condition) {
    wake_those_concerned();
    const auto sleeper = sleepers_.emplace(sleepers_.end());
    sleeper->condition = &condition;
    std::unique_lock lock(mutex_, std::adopt_lock);
    sleeper->alarm.wait_for(lock, std::chrono::duration<double>(seconds));
    lock.release();
    sleepers_.erase(sleeper);
}

void Baton::wait_once(const Condition& condition) {
    throw_if_stopped();
    pause(1, condition);
    throw_if_stopped();
}

void Baton::wait_until(const Condition& condition) {
    while (!condition()) {
        wait_once(condition);
    }
}

void Baton::wait_for_news() {
    wait_once([] { return true; });
}

void Baton::throw_if_stopped() const {
    if (is_stopped_) {
        throw measure::Interrupted();
    }
}

} // namespace paretune::cluster
