#include "tuner/worker/command.hpp"

#include "support/stopwatch.hpp"
#include "tuner/program/digest.hpp"
#include "tuner/worker/command_child.hpp"
#include "tuner/worker/command_tree.hpp"
#include "tuner/worker/command_watch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <array>
#include <cmath>
#include <cstring>

namespace paretune::worker {
namespace {

using Kind = Completion::Kind;

/// Keeps the end of what comes through a pipe, and a digest of the rest.
class Capture {
public:
    explicit Capture(std::size_t blocks_kept) : kept_(blocks_kept * program::digest_block) {
        // With room for most programs' whole output, they never wait for us.
        fcntl(pipe.from.get(), F_SETPIPE_SZ, 1 << 20);
    }

    /// Takes some of what is there; false if nothing was.
    bool take() {
        std::array<char, 1 << 15> bytes;
        const ssize_t count = read(pipe.from.get(), bytes.data(), bytes.size());
        text.append(bytes.data(), std::max<ssize_t>(count, 0));
        if (text.size() >= 2 * kept_) {
            earlier = program::extend_digest(earlier, std::string_view(text).substr(0, kept_));
            text.erase(0, kept_);
        }
        return count > 0;
    }

    ChildPipe pipe;
    std::string text;
    std::string earlier;

private:
    std::size_t kept_;
};

/// Serves the child until it ends, or says why it must be stopped.
std::optional<Kind> attend(const Child& child, const Execution& execution, Capture& output, Capture& errors,
                           FileWatch& watch) {
    std::array<pollfd, 4> watched{{{child.ended(), POLLIN, 0},
                                   {output.pipe.from.get(), POLLIN, 0},
                                   {errors.pipe.from.get(), POLLIN, 0},
                                   {child.listener(), POLLIN, 0}}};
    const Stopwatch clock;
    for (double next_look = execution.cut_after.value_or(execution.deadline);;) {
        const double wait = std::clamp(std::min(next_look, execution.deadline) - clock.seconds(), 0.0, 3600.0);
        poll(watched.data(), watched.size(), static_cast<int>(std::ceil(1000 * wait)));
        if (watched[0].revents != 0) {
            return std::nullopt;
        }
        if (watched[1].revents != 0) {
            output.take();
        }
        if (watched[2].revents != 0) {
            errors.take();
        }
        if ((watched[3].revents & POLLIN) != 0) {
            watch.serve(child.listener());
        }
        const double now = clock.seconds();
        if (now >= execution.deadline) {
            return Kind::timed_out;
        }
        if (now >= next_look) {
            // Without processor time to show for it, it may only have been kept waiting.
            if (now >= 2 * *execution.cut_after || cpu_seconds_of_descendants() >= *execution.cut_after) {
                return Kind::cut_short;
            }
            next_look = now + *execution.cut_after / 8;
        }
    }
}

std::string why_not_started(const Execution& execution, int error) {
    const std::string& name = execution.arguments[0];
    const bool is_beside = !program::stamp_of(std::filesystem::path(execution.folder) / name).empty();
    if (error == ENOENT && name.find('/') == std::string::npos) {
        return fmt::format("cannot start {}: it is not on the PATH{}", name,
                           is_beside                             ? "; write ./" + name
                           : name.find(' ') != std::string::npos ? "; give each argument as a string of its own"
                                                                 : "");
    }
    return fmt::format("cannot start {}: {}{}", name, std::strerror(error),
                       error == ENOEXEC               ? "; a script needs a #! line"
                       : error == EACCES && is_beside ? "; chmod +x it"
                       : error == ENOENT && is_beside ? "; check its #! line, and that its lines do not end in CR LF"
                                                      : "");
}

std::string describe_status(int status) {
    if (!WIFSIGNALED(status)) {
        return fmt::format("exit status {}", WEXITSTATUS(status));
    }
    const char* const name = sigabbrev_np(WTERMSIG(status));
    return name == nullptr ? fmt::format("killed by signal {}", WTERMSIG(status))
                           : fmt::format("killed by SIG{} ({})", name, sigdescr_np(WTERMSIG(status)));
}

double seconds_in(timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

} // namespace

Completion execute(const Execution& execution) {
    const cpu_set_t cores = execution.cores ? choose_cores(*execution.cores) : allowed_cores();
    if (execution.cores > static_cast<std::size_t>(CPU_COUNT(&cores))) {
        return {Kind::not_started,
                fmt::format("it asks for {} cores, and only {} can be used here", *execution.cores, CPU_COUNT(&cores))};
    }
    if (execution.arguments.empty()) {
        return {Kind::not_started, "the command is empty"};
    }
    Capture output(8);
    Capture errors(1);
    FileWatch watch(execution.keep_overwritten);
    Child child(execution, cores, output.pipe.to.get(), errors.pipe.to.get());
    const std::optional<Kind> stop = attend(child, execution, output, errors, watch);
    const Child::Exit& exit = child.finish();
    // A survivor that could not be killed might write for ever.
    for (int left = 64; left > 0 && (output.take() || errors.take()); --left) {
    }
    Completion completion{.kind = stop.value_or(exit.start_error != 0 ? Kind::not_started
                                                : exit.status != 0    ? Kind::failed
                                                                      : Kind::succeeded),
                          .cause = exit.start_error != 0 ? why_not_started(execution, exit.start_error)
                                                         : describe_status(exit.status),
                          .wall_seconds = exit.seconds,
                          .busy_seconds = (seconds_in(exit.usage.ru_utime) + seconds_in(exit.usage.ru_stime)) /
                                          std::max(1, CPU_COUNT(&cores)),
                          .peak_bytes = 1024 * static_cast<double>(exit.usage.ru_maxrss),
                          .output = std::move(output.text),
                          .errors = std::move(errors.text),
                          .earlier_output = output.earlier};
    if (execution.watch) {
        completion.accesses = watch.accesses(completion.kind != Kind::succeeded);
        // A program that is not on the PATH makes no call to see.
        completion.accesses.refused = completion.accesses.refused && completion.kind != Kind::not_started;
    }
    return completion;
}

} // namespace paretune::worker
