#include "tuner/worker/command_child.hpp"

#include "support/error.hpp"
#include "tuner/program/digest.hpp"
#include "tuner/worker/command_tree.hpp"
#include "tuner/worker/command_watch.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <future>
#include <sstream>

namespace paretune::worker {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// What the child says just before it becomes the command, and again if it cannot.
struct Report {
    Clock::time_point start;
    int error = 0;
};

std::map<std::string, std::string> whole_environment(const Execution& execution) {
    std::map<std::string, std::string> variables = execution.environment;
    variables.emplace("PWD", execution.folder);
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (const char* const equals = std::strchr(*entry, '=')) {
            variables.emplace(std::string(*entry, equals - *entry), equals + 1);
        }
    }
    return variables;
}

/// execvp would go by our PATH and not the command's, and would hand a file that it cannot run to a shell.
std::string find_program(const std::string& name, const std::string& search_path, const fs::path& folder) {
    if (name.find('/') != std::string::npos) {
        return name;
    }
    std::istringstream entries(search_path);
    for (std::string entry; std::getline(entries, entry, ':');) {
        const fs::path file = folder / entry / name;
        if (!program::stamp_of(file).empty() && access(file.c_str(), X_OK) == 0) {
            return file;
        }
    }
    return "";
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    std::ranges::transform(words, std::back_inserter(pointers), [](std::string& word) { return word.data(); });
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

ChildPipe::ChildPipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw RunError("cannot start a command: {}", std::strerror(errno));
    }
    from = Descriptor(ends[0]);
    to = Descriptor(ends[1]);
    fcntl(from.get(), F_SETFL, O_NONBLOCK);
}

Child::Child(const Execution& execution, const cpu_set_t& cores, int output, int errors)
    : arguments_(execution.arguments), folder_(execution.folder), cores_(cores), output_(output), errors_(errors) {
    std::map<std::string, std::string> variables = whole_environment(execution);
    for (const auto& [name, value] : variables) {
        environment_.push_back(fmt::format("{}={}", name, value));
    }
    file_ = find_program(arguments_.at(0), variables.try_emplace("PATH", "/usr/bin:/bin").first->second, folder_);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // A child's peak memory starts from what it shares with us when forked, so we hold as little as we can.
    malloc_trim(0);
    std::promise<int> trap;
    std::future<int> listener = trap.get_future();
    thread_ = std::thread([this, watch = execution.watch, trap = std::move(trap)]() mutable {
        trap.set_value(watch ? trap_file_calls() : -1);
        start_and_wait();
    });
    listener_ = Descriptor(listener.get());
}

void Child::become_command(char* const* arguments, char* const* environment, int report) const {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (const int ignored_by_launchers : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE}) {
        std::signal(ignored_by_launchers, SIG_DFL);
    }
    dup2(output_, STDOUT_FILENO);
    dup2(errors_, STDERR_FILENO);
    sched_setaffinity(0, sizeof cores_, &cores_);
    Report said;
    if (chdir(folder_.c_str()) == 0) {
        said.start = Clock::now();
        std::ignore = write(report, &said, sizeof said);
        execve(file_.c_str(), arguments, environment);
    }
    said.error = errno;
    std::ignore = write(report, &said, sizeof said);
    _exit(127);
}

void Child::start_and_wait() {
    const std::vector<char*> arguments = pointers_to(arguments_);
    const std::vector<char*> environment = pointers_to(environment_);
    std::unique_lock starting(starting_commands());
    // After vfork or posix_spawn, all of our memory would count towards its peak.
    const pid_t pid = fork();
    if (pid == 0) {
        become_command(arguments.data(), environment.data(), report_.to.get());
    }
    exit_.start_error = pid < 0 ? errno : 0;
    pid_ = std::max(pid, 0);
    starting.unlock();
    while (pid > 0 && wait4(pid, &exit_.status, 0, &exit_.usage) < 0 && errno == EINTR) {
    }
    const Clock::time_point end = Clock::now();
    pid_ = 0;
    for (Report said; read(report_.from.get(), &said, sizeof said) == sizeof said;) {
        exit_.start_error = said.error;
        exit_.seconds = std::chrono::duration<double>(end - said.start).count();
    }
    std::ignore = write(ended_.to.get(), "", 1);
}

const Child::Exit& Child::finish() {
    if (thread_.joinable()) {
        // From here on a trapped call fails, and does not wait for an answer.
        listener_ = Descriptor();
        while (pid_ < 0) {
            std::this_thread::yield();
        }
        if (const pid_t pid = pid_; pid > 0) {
            kill(-pid, SIGKILL);
            kill(pid, SIGKILL);
        }
        thread_.join();
        end_descendants();
    }
    return exit_;
}

} // namespace paretune::worker
