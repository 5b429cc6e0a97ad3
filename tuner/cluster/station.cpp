#include "tuner/cluster/station.hpp"

#include "support/error.hpp"
#include "tuner/cluster/bench_service.hpp"
#include "tuner/measure/interrupt.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

namespace paretune::cluster {
namespace {

using worker::Message;

/// The station's end of the stream. A thread of its own sends the beats, and sees the coordinator go.
class Stream {
public:
    // Kernels and compilers print, so the stream moves out of their way.
    Stream() : in_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)), out_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
        fmt::print("\n{}{}\n", greeting_start, station_version());
        std::fflush(stdout);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        watchdog_ = std::thread([this] { watch(); });
    }

    ~Stream() {
        eventfd_write(measure::interrupt_descriptor(), 1);
        watchdog_.join();
    }

    std::optional<Message> next_request() {
        if (is_interrupted_awaiting(POLLIN, -1)) {
            return std::nullopt;
        }
        std::optional<Message> request = worker::receive_message(in_);
        is_working_ = true;
        return request;
    }

    void tell(const Message& message) {
        const std::scoped_lock lock(sending_);
        worker::send_message(out_, message);
    }

    void answer(const Message& message) {
        is_working_ = false;
        tell(message);
    }

private:
    /// A hang-up counts as an interruption, which ends whatever the bench is waiting for.
    bool is_interrupted_awaiting(short event, int milliseconds) const {
        std::array<pollfd, 2> watched{{{in_, event, 0}, {measure::interrupt_descriptor(), POLLIN, 0}}};
        TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), milliseconds));
        if ((watched[0].revents & ~POLLIN) != 0) {
            eventfd_write(measure::interrupt_descriptor(), 1);
        }
        return (watched[0].revents & ~POLLIN) != 0 || watched[1].revents != 0;
    }

    void watch() {
        while (!is_interrupted_awaiting(POLLRDHUP, longest_silence * 1000 / 6)) {
            if (is_working_) {
                tell({{{"beat", true}}});
            }
        }
    }

    int in_;
    int out_;
    std::mutex sending_;
    std::atomic<bool> is_working_ = false;
    std::thread watchdog_;
};

Message answer_to(const Message& request, BenchService& service) {
    try {
        return service.answer(request);
    } catch (const InputError& error) {
        return {{{"bad_input", error.what()}}};
    } catch (const std::exception& error) {
        outlast_shutdown(error.what(), 0);
        return {{{"error", error.what()}}};
    }
}

} // namespace

std::string_view station_version() {
    // Count the protocol up whenever a message changes.
    return PARETUNE_VERSION " (protocol 1)";
}

void serve_as_station(BenchService& service) {
    if (isatty(STDIN_FILENO) != 0) {
        throw InputError("station: `paretune tune` starts this itself, through a launcher that gives it no terminal");
    }
    measure::catch_interrupts();
    // A handler, because commands would inherit the ignoring of a signal.
    std::signal(SIGPIPE, [](int) {});
    Stream stream;
    service.on_notice = [&](const std::string& text) { stream.tell({{{"notice", text}}}); };
    while (const std::optional<Message> request = stream.next_request()) {
        stream.answer(answer_to(*request, service));
    }
}

} // namespace paretune::cluster
