#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <unordered_map>

// What keeps one client from using up the server. Times are seconds on any steady clock.

namespace paretune::server {

/// A bucket of tokens for each client.
class RateLimit {
public:
    explicit RateLimit(double per_second) : interval_(1 / per_second) {}

    bool admits(const std::string& client, double now);

    /// Forgets those whose buckets are full again.
    void sweep(double now);

private:
    double interval_;
    std::mutex mutex_;
    std::unordered_map<std::string, double> full_at_;
};

/// Cuts off connections that are overdue. A timeout on silence would miss a client that sends a byte now and then.
class Deadlines {
public:
    struct Entry {
        int socket;
        std::atomic<double> due;
    };

    Entry& watch(int socket, double due);
    /// Call it before the socket is closed.
    void forget(const Entry& entry);
    void enforce(double now);

private:
    std::mutex mutex_;
    std::list<Entry> entries_;
};

/// A share of a total that several threads add to, given back when this goes.
class Claim {
public:
    explicit Claim(std::atomic<std::size_t>& total) : total_(total) {}
    ~Claim() { resize(0); }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    void resize(std::size_t share) {
        total_ += share - share_;
        share_ = share;
    }

private:
    std::atomic<std::size_t>& total_;
    std::size_t share_ = 0;
};

} // namespace paretune::server
