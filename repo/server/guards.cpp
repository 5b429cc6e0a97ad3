#include "repo/server/guards.hpp"

#include <sys/socket.h>

namespace paretune::server {

bool RateLimit::admits(const std::string& client, double now) {
    constexpr double burst_seconds = 10;
    const std::scoped_lock lock(mutex_);
    double& full_at = full_at_.try_emplace(client, now).first->second;
    if (full_at - now >= burst_seconds) {
        return false;
    }
    full_at = std::max(full_at, now) + interval_;
    return true;
}

void RateLimit::sweep(double now) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(full_at_, [&](const auto& bucket) { return bucket.second < now; });
}

Deadlines::Entry& Deadlines::watch(int socket, double due) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_.emplace_back();
    entry.socket = socket;
    entry.due = due;
    return entry;
}

void Deadlines::forget(const Entry& entry) {
    const std::scoped_lock lock(mutex_);
    entries_.remove_if([&](const Entry& other) { return &other == &entry; });
}

void Deadlines::enforce(double now) {
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : entries_) {
        if (entry.due < now) {
            shutdown(entry.socket, SHUT_RDWR);
        }
    }
}

} // namespace paretune::server
