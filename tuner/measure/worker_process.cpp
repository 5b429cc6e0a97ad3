#include "tuner/measure/worker_process.hpp"

#include "support/stopwatch.hpp"
#include "tuner/measure/interrupt.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

namespace paretune::measure {
namespace {

using worker::Phase;

/// For filling and comparing buffers, which no configuration prolongs.
constexpr double tidying_seconds = 1800;

std::vector<char*> with_our_environment(std::vector<std::string>& added) {
    std::vector<char*> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
        if (std::ranges::none_of(added, [&](const std::string& other) { return other.starts_with(name); })) {
            entries.push_back(*entry);
        }
    }
    std::ranges::transform(added, std::back_inserter(entries), [](std::string& entry) { return entry.data(); });
    entries.push_back(nullptr);
    return entries;
}

} // namespace

WorkerProcess::WorkerProcess(const std::filesystem::path& scratch, std::vector<std::string> environment,
                             Dismissal dismissal)
    : dismissal_(dismissal) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw RunError("cannot start a worker: {}", std::strerror(errno));
    }
    stream_ = ends[0];
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, printed_.descriptor(), STDERR_FILENO);
    // In a group of its own, a Ctrl-C at the terminal does not look like its crash.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::array<std::string, 3> words{"paretune", "worker", scratch.string()};
    const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    const int error = posix_spawn(&pid_, "/proc/self/exe", &files, &attributes, arguments.data(),
                                  with_our_environment(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (error != 0) {
        throw RunError("cannot start a worker: {}", std::strerror(error));
    }
}

WorkerProcess::~WorkerProcess() {
    dismiss();
    close(stream_);
}

int WorkerProcess::dismiss() {
    int status = 0;
    if (is_alive()) {
        if (dismissal_ == Dismissal::hang_up) {
            shutdown(stream_, SHUT_RDWR);
        }
        kill(-pid_, dismissal_ == Dismissal::kill ? SIGKILL : SIGCONT);
        while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
        }
        pid_ = 0;
    }
    return status;
}

double WorkerProcess::cpu_seconds() const {
    clockid_t clock = 0;
    timespec used{};
    if (clock_getcpuclockid(pid_, &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

WorkerFault WorkerProcess::describe_death() {
    const int status = dismiss();
    const std::string line = printed_.last_line();
    return {{repo::Status::crashed, ending_text("the worker", status) + (line.empty() ? "" : ": ") + line}};
}

std::optional<WorkerFault> WorkerProcess::wait_for_message(Phase phase, const Patience& patience) {
    const double limit = phase == Phase::compiling ? patience.compiling
                         : phase == Phase::running ? patience.running
                                                   : tidying_seconds;
    const double cut_after = phase == Phase::running ? patience.cut_after.value_or(limit) : limit;
    const double cpu_before = cut_after < limit ? cpu_seconds() : 0;
    // Waits are short and are added up, so that time spent suspended by Ctrl-Z counts against nobody.
    constexpr double longest_wait = 1;
    for (double waited = 0;;) {
        const double wait = std::clamp(std::min(cut_after, limit) - waited, 0.02, longest_wait);
        std::array<pollfd, 2> watched{{{stream_, POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}}};
        const Stopwatch clock;
        poll(watched.data(), watched.size(), static_cast<int>(std::ceil(wait * 1000)));
        if (watched[1].revents != 0) {
            throw Interrupted();
        }
        if (watched[0].revents != 0) {
            return std::nullopt;
        }
        waited += std::min(clock.seconds(), 1.1 * wait);
        if (waited >= limit) {
            const bool building = phase == Phase::compiling;
            return WorkerFault{{repo::Status::timeout,
                                fmt::format("the {} took over {:.3g} s; {} allows more", building ? "build" : "run",
                                            limit, building ? "--build-timeout" : "--timeout"),
                                building ? -limit : limit},
                               building};
        }
        if (waited >= cut_after && cpu_seconds() - cpu_before >= patience.cut_after_cpu) {
            return WorkerFault{{repo::Status::timeout, "cut short: far slower than the best so far", cut_after, true},
                               true};
        }
    }
}

Answer WorkerProcess::call(const worker::Message& request, const Patience& patience) {
    printed_.forget();
    if (!worker::send_message(stream_, request)) {
        return describe_death();
    }
    seconds_compiling_ = 0;
    for (Phase phase = patience.first_phase;;) {
        const Stopwatch clock;
        if (std::optional<WorkerFault> late = wait_for_message(phase, patience)) {
            dismiss();
            return *late;
        }
        seconds_compiling_ += phase == Phase::compiling ? clock.seconds() : 0;
        std::optional<worker::Message> message = worker::receive_message(stream_);
        if (!message) {
            return describe_death();
        }
        const Json& body = message->body;
        if (body.contains("phase")) {
            phase = body["phase"];
        } else if (body.contains("bad_input")) {
            throw InputError("{}", body["bad_input"].get<std::string>());
        } else if (body.contains("error")) {
            throw RunError("{}", body["error"].get<std::string>());
        } else if (body.contains("failure")) {
            const worker::Failure failure = body["failure"];
            if (failure.spoils_worker) {
                dismiss();
            }
            return WorkerFault{{failure.status, failure.reason}, failure.certain};
        } else {
            return std::move(*message);
        }
    }
}

} // namespace paretune::measure
