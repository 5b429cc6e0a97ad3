#include "tuner/worker/serve.hpp"

#include "support/error.hpp"
#include "tuner/worker/command.hpp"
#include "tuner/worker/command_tree.hpp"
#include "tuner/worker/kernel_service.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <mutex>
#include <thread>

namespace paretune::worker {
namespace {

/// The stream closes however the parent ends, and this sees it even while a kernel hangs.
[[noreturn]] void die_with_parent(int stream, const char* scratch) {
    pollfd hang_up{stream, POLLRDHUP, 0};
    while (poll(&hang_up, 1, -1) < 0) {
    }
    const std::scoped_lock no_more(starting_commands());
    end_descendants();
    // A compiler may still be adding files, in which case the first try fails.
    std::error_code error;
    for (int tries = 0; tries < 5 && (tries == 0 || error); ++tries) {
        std::filesystem::remove_all(scratch, error);
    }
    // The group is its own, and holds the linker that the driver may have started.
    kill(-getpid(), SIGKILL);
    _exit(1);
}

Message answer(const Service& service, const Message& request) {
    try {
        return request.body.at("do") == "execute" ? to_message(execute(execution_in(request))) : service(request);
    } catch (const Failure& failure) {
        return {{{"failure", failure}}};
    } catch (const InputError& error) {
        return {{{"bad_input", error.what()}}};
    } catch (const RunError& error) {
        return {{{"error", error.what()}}};
    }
}

} // namespace

void serve(const char* scratch) {
    // Kernels and compilers print, so the stream moves out of their way.
    const int requests = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    const int answers = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    prctl(PR_SET_NAME, "paretune");
    const rlimit no_core_files{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_files);
    std::thread watchdog(die_with_parent, requests, scratch);

    std::mutex sending;
    const auto send = [&](const Message& message) {
        const std::scoped_lock lock(sending);
        send_message(answers, message);
    };
    const Service service = kernel_service([&](Phase phase) { send({{{"phase", phase}}}); });
    while (const std::optional<Message> request = receive_message(requests)) {
        send(answer(service, *request));
    }
    watchdog.join();
    _exit(1);
}

} // namespace paretune::worker
