#include "tuner/program/catalogue_compiler.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/stopwatch.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <iterator>
#include <set>
#include <sstream>

namespace paretune::program {
namespace {

constexpr double patience_seconds = 20;
constexpr std::size_t longest_output = 16 << 20;

std::vector<std::string> words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

/// The first quotation on each line. A later one is a suggestion, as in "did you mean".
std::set<std::string> options_blamed(const std::string& output) {
    std::set<std::string> options;
    std::istringstream stream(output);
    for (std::string line; std::getline(stream, line);) {
        if (const std::size_t open = line.find("'-"); open != std::string::npos) {
            options.insert(line.substr(open + 1, line.find('\'', open + 1) - open - 1));
        }
    }
    return options;
}

std::string first_line(const std::string& text) {
    return text.substr(0, std::min<std::size_t>(text.find('\n'), 300));
}

} // namespace

Compiler::Compiler(std::vector<std::string> command, std::filesystem::path folder)
    : command_(std::move(command)), folder_(std::move(folder)) {
    Reply reply = call({"-dM", "-E", "-x", "c", "/dev/null"});
    if (!reply.succeeded) {
        throw InputError(R"({} does not answer as GCC and Clang do ({}); name the compiler with "compiler")",
                         command_.back(), first_line(reply.output));
    }
    macros_ = std::move(reply.output);
}

bool Compiler::defines(const std::string& macro) const {
    return macros_.find("#define " + macro + " ") != std::string::npos;
}

std::vector<std::string> Compiler::accepted(std::vector<std::string> forms) const {
    Reply reply = build_with(forms);
    if (!reply.succeeded) {
        if (const Reply bare = build_with({}); !bare.succeeded) {
            throw InputError("{} cannot build an empty program ({}); repair its installation", command_.back(),
                             first_line(bare.output));
        }
    }
    return sift(std::move(forms), std::move(reply));
}

std::vector<std::string> Compiler::sift(std::vector<std::string> forms, Reply reply) const {
    while (!reply.succeeded) {
        const std::set<std::string> blamed = options_blamed(reply.output);
        const auto is_blamed = [&](const std::string& word) { return blamed.contains(word); };
        if (std::erase_if(forms, [&](const auto& form) { return std::ranges::any_of(words_of(form), is_blamed); }) >
            0) {
            reply = build_with(forms);
            continue;
        }
        if (forms.size() <= 1) {
            return {};
        }
        const auto middle = forms.begin() + std::ssize(forms) / 2;
        std::vector<std::string> kept;
        for (const std::vector<std::string>& half : {std::vector(forms.begin(), middle), {middle, forms.end()}}) {
            std::ranges::move(sift(half, build_with(half)), std::back_inserter(kept));
        }
        return kept;
    }
    return forms;
}

// It links, because link-time optimisation needs a plug-in that may be missing.
Compiler::Reply Compiler::build_with(const std::vector<std::string>& forms) const {
    const ScratchFolder scratch;
    const std::filesystem::path source = absolute(scratch.path()) / "empty.c";
    write_file(source, "int main(void) { return 0; }\n");
    std::vector<std::string> arguments = {"-Werror", "-O2"};
    for (const std::string& form : forms) {
        std::ranges::move(words_of(form), std::back_inserter(arguments));
    }
    arguments.insert(arguments.end(), {"-x", "c", source, "-o", source.parent_path() / "empty"});
    return call(arguments);
}

Compiler::Reply Compiler::call(const std::vector<std::string>& arguments) const {
    std::vector<std::string> words = command_;
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> argv;
    std::ranges::transform(words, std::back_inserter(argv), [](std::string& word) { return word.data(); });
    argv.push_back(nullptr);
    // Messages in other locales quote differently. Of two definitions, the first counts.
    std::string plain_messages = "LC_ALL=C";
    std::vector<char*> environment = {plain_messages.data()};
    for (char** variable = environ; environment.back() != nullptr; ++variable) {
        environment.push_back(*variable);
    }

    const ScratchFolder scratch;
    const std::filesystem::path log = scratch.path() / "output";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, folder_.empty() ? "." : folder_.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw InputError(R"(cannot start {}: {}; install it, or name another with "compiler")", words[0],
                         std::strerror(error));
    }

    int status = 0;
    for (const Stopwatch clock; waitpid(child, &status, WNOHANG) == 0; usleep(1000)) {
        if (clock.seconds() > patience_seconds) {
            kill(-child, SIGKILL);
            waitpid(child, &status, 0);
            throw InputError("{} took more than {} s over an empty program; check that it works", command_.back(),
                             patience_seconds);
        }
    }
    return {WIFEXITED(status) && WEXITSTATUS(status) == 0, read_file(log, longest_output)};
}

} // namespace paretune::program
