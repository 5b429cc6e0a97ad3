#pragma once

#include "tuner/worker/command.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace paretune::worker {

/// Closes a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() { close(number_); }

    int get() const { return number_; }

private:
    int number_;
};

struct ChildPipe {
    /// Throws RunError.
    ChildPipe();

    /// Never blocks.
    Descriptor from;
    Descriptor to;
};

/// A command's first process, with a thread that does nothing but start it and wait, so that its time is exact.
class Child {
public:
    struct Exit {
        /// The errno that kept it from starting, or 0.
        int start_error = 0;
        int status = 0;
        double seconds = 0;
        rusage usage{};
    };

    Child(const Execution& execution, const cpu_set_t& cores, int output, int errors);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { finish(); }

    /// Readable once it has ended.
    int ended() const { return ended_.from.get(); }

    /// For a FileWatch; -1 if it is not watched.
    int listener() const { return listener_.get(); }

    /// Kills whatever is left of it and its descendants.
    const Exit& finish();

private:
    void start_and_wait();
    [[noreturn]] void become_command(char* const* arguments, char* const* environment, int report) const;

    std::vector<std::string> arguments_;
    std::vector<std::string> environment_;
    std::string folder_;
    std::string file_;
    cpu_set_t cores_;
    int output_;
    int errors_;
    ChildPipe ended_;
    ChildPipe report_;
    Descriptor listener_;
    /// Negative before it starts, and 0 once it is reaped.
    std::atomic<pid_t> pid_ = -1;
    Exit exit_;
    std::thread thread_;
};

} // namespace paretune::worker
