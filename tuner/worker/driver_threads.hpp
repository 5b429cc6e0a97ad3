#pragma once

#include <sched.h>

#include <set>
#include <vector>

namespace paretune::worker {

/// The threads in which a CPU driver runs kernels.
///
/// Linux may wake them all on one core and leave them there for many short runs, which doubles those times at random.
/// So each gets a core of its own while runs are timed. They are freed for building, which PoCL does in the same
/// threads and other workers do at the same time.
class DriverThreads {
public:
    /// Call it before the driver starts.
    DriverThreads();

    /// Takes the threads that have appeared since, if there is exactly one for each core that we may use.
    void adopt_new();

    void set_pinned(bool pinned);

private:
    cpu_set_t allowed_{};
    std::set<pid_t> earlier_;
    std::vector<pid_t> threads_;
    bool is_pinned_ = false;
};

} // namespace paretune::worker
