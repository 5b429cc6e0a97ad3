#pragma once

#include <sched.h>

#include <cstddef>
#include <mutex>

// The processes below this one. A worker adopts orphans, so none can slip away by setsid or by forking twice.

namespace paretune::worker {

/// Held while starting a command, and for good by a worker that is about to die.
std::mutex& starting_commands();

/// Kills and reaps them all.
void end_descendants();

double cpu_seconds_of_descendants();

cpu_set_t allowed_cores();

/// Up to `count` of the allowed cores, taking a second thread of any physical core only when there is no other.
cpu_set_t choose_cores(std::size_t count);

} // namespace paretune::worker
