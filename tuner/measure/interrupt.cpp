#include "tuner/measure/interrupt.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <tuple>

namespace paretune::measure {
namespace {

const int stop_requests = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

void request_stop(int /*signal*/) {
    const std::uint64_t one = 1;
    std::ignore = write(stop_requests, &one, sizeof one);
}

} // namespace

void catch_interrupts() {
    struct sigaction action{};
    action.sa_handler = request_stop;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    // Under nohup a hang-up stays ignored.
    if (struct sigaction former{}; sigaction(SIGHUP, nullptr, &former) == 0 && former.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &action, nullptr);
    }
}

int interrupt_descriptor() {
    return stop_requests;
}

bool is_interrupted_within(double seconds) {
    pollfd stop{stop_requests, POLLIN, 0};
    return TEMP_FAILURE_RETRY(poll(&stop, 1, seconds > 0 ? static_cast<int>(1000 * seconds) : 0)) > 0;
}

} // namespace paretune::measure
