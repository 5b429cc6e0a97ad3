#include "tuner/cluster/link.hpp"

#include "support/stopwatch.hpp"
#include "tuner/cluster/station.hpp"
#include "tuner/measure/command_launcher.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace paretune::cluster {
namespace {

/// As shells have it.
constexpr int cannot_execute = 126;
constexpr int not_found = 127;

constexpr std::size_t longest_banner = 1 << 20;

[[noreturn]] void become_launcher(char* const* arguments, int stream, int errors, pid_t parent,
                                  std::string_view complaint) {
    // Without a terminal, Ctrl-C reaches only the coordinator, and ssh fails where it would wait for a password.
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent && dup2(stream, STDIN_FILENO) >= 0 && dup2(stream, STDOUT_FILENO) >= 0 &&
        dup2(errors, STDERR_FILENO) >= 0) {
        execvp(arguments[0], arguments);
        std::ignore = write(STDERR_FILENO, complaint.data(), complaint.size());
    }
    _exit(EXIT_FAILURE);
}

} // namespace

Link::Link(std::vector<std::string> command) : name_(command.front()) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Lost{fmt::format("cannot open a stream to it: {}", std::strerror(errno))};
    }
    std::vector<char*> arguments(command.size() + 1);
    std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
    const std::string complaint = fmt::format("cannot run {}; check that it is on the PATH", name_);
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ == 0) {
        become_launcher(arguments.data(), ends[1], printed_.descriptor(), parent, complaint);
    }
    const int error = errno;
    close(ends[1]);
    stream_ = ends[0];
    if (pid_ < 0) {
        close(stream_);
        throw Lost{fmt::format("cannot start {}: {}", name_, std::strerror(error))};
    }
}

Link::~Link() {
    close(stream_);
}

void Link::await_greeting() {
    std::string line;
    char byte = 0;
    for (std::size_t count = 0; byte != '\n' || !line.starts_with(greeting_start); ++count) {
        if (byte == '\n' && !line.empty()) {
            last_of_banner_ = std::exchange(line, "");
        }
        if (count == longest_banner) {
            throw Lost{"it prints without end, and starts no worker", true};
        }
        if (TEMP_FAILURE_RETRY(read(stream_, &byte, 1)) != 1) {
            throw Lost();
        }
        line += byte == '\n' || byte == '\r' ? "" : std::string(1, byte);
    }
    has_greeted_ = true;
    if (const std::string theirs = line.substr(greeting_start.size()); theirs != station_version()) {
        throw Lost{fmt::format("it runs version {:.60} of Paretune, and this is {}; install the same version there",
                               theirs, station_version()),
                   true};
    }
    const timeval silence{.tv_sec = longest_silence};
    setsockopt(stream_, SOL_SOCKET, SO_RCVTIMEO, &silence, sizeof silence);
    setsockopt(stream_, SOL_SOCKET, SO_SNDTIMEO, &silence, sizeof silence);
}

worker::Message Link::call(const worker::Message& request, const measure::Notify& on_notice) const {
    errno = 0;
    std::optional<worker::Message> answer;
    if (worker::send_message(stream_, request)) {
        while ((answer = worker::receive_message(stream_))) {
            if (answer->body.contains("notice")) {
                on_notice(answer->body["notice"]);
            } else if (!answer->body.contains("beat")) {
                break;
            }
        }
    }
    if (!answer) {
        throw Lost{errno == EAGAIN ? fmt::format("it was silent for {} s", longest_silence) : ""};
    }
    if (answer->body.contains("bad_input")) {
        throw InputError("{}", answer->body["bad_input"].get<std::string>());
    }
    if (answer->body.contains("error")) {
        throw Lost{answer->body["error"], true};
    }
    return std::move(*answer);
}

void Link::hang_up() const {
    shutdown(stream_, SHUT_RDWR);
}

bool Link::ends_within(double seconds) {
    for (const Stopwatch clock; waitpid(pid_, &status_, WNOHANG) == 0; usleep(5000)) {
        if (clock.seconds() >= seconds) {
            return false;
        }
    }
    return true;
}

void Link::end(bool is_ending_anyway) {
    constexpr double patience = 5;
    hang_up();
    if (ends_within(is_ending_anyway || has_greeted_ ? patience : 0)) {
        return;
    }
    for (const int signal : {SIGTERM, SIGKILL}) {
        // It has no group of its own for an instant after it starts.
        if (kill(-pid_, signal) != 0) {
            kill(pid_, signal);
        }
        if (ends_within(2 * patience)) {
            return;
        }
    }
}

std::string Link::last_words() const {
    const std::string line = measure::first_error_line(printed_.text());
    const std::string words = status_ == 0   ? "the connection closed"
                              : line.empty() ? measure::ending_text(name_, status_)
                                             : line;
    return has_greeted_ || last_of_banner_.empty()
               ? words
               : fmt::format("{}, after it printed \"{:.200}\"", words, last_of_banner_);
}

bool Link::found_no_program() const {
    return !has_greeted_ && WIFEXITED(status_) &&
           (WEXITSTATUS(status_) == not_found || WEXITSTATUS(status_) == cannot_execute);
}

} // namespace paretune::cluster
