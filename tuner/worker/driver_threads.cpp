#include "tuner/worker/driver_threads.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>

namespace paretune::worker {
namespace {

std::set<pid_t> own_threads() {
    std::set<pid_t> threads;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        threads.insert(std::stoi(task.path().filename()));
    }
    return threads;
}

} // namespace

DriverThreads::DriverThreads() : earlier_(own_threads()) {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
}

void DriverThreads::adopt_new() {
    std::ranges::set_difference(own_threads(), earlier_, std::back_inserter(threads_));
    if (std::ssize(threads_) != CPU_COUNT(&allowed_)) {
        threads_.clear();
    }
}

void DriverThreads::set_pinned(bool pinned) {
    if (std::exchange(is_pinned_, pinned) == pinned) {
        return;
    }
    for (int core = 0, next = 0; next < std::ssize(threads_); ++core) {
        if (CPU_ISSET(core, &allowed_)) {
            cpu_set_t own{};
            CPU_SET(core, &own);
            sched_setaffinity(threads_[next++], sizeof own, pinned ? &own : &allowed_);
        }
    }
}

} // namespace paretune::worker
