#include "tuner/sensors/guardian.hpp"

#include "support/error.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace paretune::sensors {

namespace {

/// False once the other end has closed.
bool receive_byte(const Descriptor& socket) {
    char byte = 0;
    return TEMP_FAILURE_RETRY(read(socket.number(), &byte, 1)) == 1;
}

/// Starts the shell in its own session, with the socket as descriptor 3 and the claim as 4.
void spawn_shell(std::vector<std::string> words, const Descriptor& socket, const Descriptor& claimed) {
    std::vector<char*> argv(words.size() + 1);
    for (std::size_t k = 0; k < words.size(); ++k) {
        argv[k] = words[k].data();
    }
    // By way of 0 and 1, as ours may themselves be 3 or 4.
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const auto& [from, to] : {std::pair{socket.number(), 0}, {claimed.number(), 1}, {0, 3}, {1, 4}}) {
        posix_spawn_file_actions_adddup2(&files, from, to);
    }
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, 5);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t shell = 0;
    const int error = posix_spawn(&shell, "/bin/sh", &files, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw RunError("cannot start /bin/sh, which restores the clocks after a crash: {}", std::strerror(error));
    }
    TEMP_FAILURE_RETRY(waitpid(shell, nullptr, 0));
}

} // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        close(number_);
    }
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
}

Descriptor claim(const std::filesystem::path& folder) {
    Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
    if (lock.number() < 0) {
        throw RunError("{}: cannot open it: {}", folder.string(), std::strerror(errno));
    }
    for (int attempt = 0; flock(lock.number(), LOCK_EX | LOCK_NB) != 0; ++attempt) {
        if (attempt == 200) {
            throw RunError("{}: another campaign is setting this clock; wait until it ends", folder.string());
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return lock;
}

Guardian::Guardian(const Rescue& rescue, const Descriptor& claimed) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw RunError("cannot open a socket pair: {}", std::strerror(errno));
    }
    socket_ = Descriptor(ends[0]);
    // The shell leaves a subshell behind, which nobody's tree of processes holds. A line from us dismisses it.
    const std::string script = fmt::format("trap '' HUP INT QUIT TERM PIPE; command -v {} || exit; "
                                           "(echo >&3; read -r line <&3 || {{ {}; }}; exec 4<&-) &",
                                           rescue.tool, rescue.script);
    std::vector<std::string> words = {"sh", "-c", script, "restore-clocks"};
    words.insert(words.end(), rescue.arguments.begin(), rescue.arguments.end());
    spawn_shell(std::move(words), Descriptor(ends[1]), claimed);
    if (!receive_byte(socket_)) {
        throw RunError("the clock could not be restored after a crash without {}; put it on the PATH", rescue.tool);
    }
}

Guardian::~Guardian() {
    shutdown(socket_.number(), SHUT_WR);
    receive_byte(socket_);
}

void Guardian::dismiss() {
    send(socket_.number(), "\n", 1, MSG_NOSIGNAL);
}

} // namespace paretune::sensors
