#include "tests/user/user.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace paretune::testing {

Json Outcome::json() const {
    Json parsed = Json::parse(out, nullptr, false);
    REQUIRE_MESSAGE(!parsed.is_discarded(), out, err);
    return parsed;
}

Process::Process(const std::filesystem::path& folder, const Words& arguments, const Words& environment) {
    Words words{"env"};
    words.insert(words.end(), environment.begin(), environment.end());
    words.emplace_back(PARETUNE_BINARY);
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> pointers;
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addchdir_np(&files, folder.c_str());
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (outputs_.path() / "out").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (outputs_.path() / "err").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    const int error = posix_spawnp(&id_, "env", &files, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    REQUIRE(error == 0);
}

Process::~Process() {
    if (id_ > 0) {
        kill(id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }
}

std::string Process::output() const {
    return read_file(outputs_.path() / "out", 1 << 30);
}

Outcome Process::wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output(),
            read_file(outputs_.path() / "err", 1 << 30)};
}

Process User::start(const Words& arguments) const {
    // Suites may run side by side, and must not wait for each other.
    Words all{"XDG_DATA_HOME=" + (path() / ".data").string(), "XDG_CACHE_HOME=" + (path() / ".cache").string(),
              "PARETUNE_TURNS=off"};
    all.insert(all.end(), environment.begin(), environment.end());
    return {path(), arguments, all};
}

Json User::json(Words arguments) const {
    arguments.emplace_back("--json");
    const Outcome outcome = run(arguments);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
    return outcome.json();
}

} // namespace paretune::testing
