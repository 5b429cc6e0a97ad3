#include "tuner/worker/command_tree.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

namespace paretune::worker {
namespace {

struct Process {
    pid_t pid = 0;
    /// Its own, and those of the children that it has reaped.
    long ticks = 0;
};

std::vector<Process> descendants() {
    std::multimap<pid_t, Process> by_parent;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
        const pid_t pid = std::atoi(entry.path().filename().c_str());
        std::string status;
        if (pid == 0 || !std::getline(std::ifstream(entry.path() / "stat"), status, '\0')) {
            continue;
        }
        // The fields of proc(5) that follow the name, which may hold anything.
        pid_t parent = 0;
        std::array<long, 4> ticks{};
        if (std::sscanf(&status[status.rfind(')') + 1], " %*c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %ld %ld %ld %ld",
                        &parent, &ticks[0], &ticks[1], &ticks[2], &ticks[3]) == 5) {
            by_parent.emplace(parent, Process{pid, ticks[0] + ticks[1] + ticks[2] + ticks[3]});
        }
    }
    std::vector<Process> found{{getpid()}};
    for (std::size_t next = 0; next < found.size(); ++next) {
        while (auto child = by_parent.extract(found[next].pid)) {
            found.push_back(child.mapped());
        }
    }
    found.erase(found.begin());
    return found;
}

/// Reaps those that have ended.
bool has_children() {
    pid_t reaped = 0;
    while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    return reaped == 0;
}

} // namespace

std::mutex& starting_commands() {
    static std::mutex mutex;
    return mutex;
}

void end_descendants() {
    // One that has changed its user cannot be killed, and one that waits for a driver may take long to die.
    constexpr int most_rounds = 2000;
    for (int round = 0; round < most_rounds && has_children(); ++round) {
        for (const Process& process : descendants()) {
            kill(process.pid, SIGKILL);
        }
        usleep(2000);
    }
}

double cpu_seconds_of_descendants() {
    double ticks = 0;
    for (const Process& process : descendants()) {
        ticks += static_cast<double>(process.ticks);
    }
    return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

cpu_set_t allowed_cores() {
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
}

cpu_set_t choose_cores(std::size_t count) {
    const cpu_set_t allowed = allowed_cores();
    std::map<int, int> threads_by_core;
    std::multimap<int, int> by_rank;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &allowed)) {
            int first_sibling = cpu;
            std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
                first_sibling;
            by_rank.emplace(threads_by_core[first_sibling]++, cpu);
        }
    }
    cpu_set_t chosen{};
    for (auto entry = by_rank.begin(); entry != by_rank.end() && count > 0; ++entry, --count) {
        CPU_SET(entry->second, &chosen);
    }
    return chosen;
}

} // namespace paretune::worker
