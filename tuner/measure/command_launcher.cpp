#include "tuner/measure/command_launcher.hpp"

#include "tuner/program/digest.hpp"

#include <re2/re2.h>

namespace paretune::measure {
namespace {

constexpr std::size_t longest_quotation = 400;

/// The line that `at` lies in.
std::string line_at(std::string_view text, std::size_t at) {
    const std::size_t start = text.find_last_of("\r\n", at) + 1;
    return std::string(text.substr(start, std::min(text.find_first_of("\r\n", at) - start, longest_quotation)));
}

} // namespace

CommandLauncher::CommandLauncher(std::filesystem::path folder, std::size_t slots)
    : folder_(std::move(folder)), scratch_(program::real_path(std::filesystem::temp_directory_path())),
      workers_(std::max<std::size_t>(slots, 1)), disks_(scratch()) {}

worker::Completion CommandLauncher::execute(worker::Execution execution, std::size_t slot) {
    std::unique_ptr<WorkerProcess>& worker = workers_.at(slot);
    if (!worker || !worker->is_alive()) {
        worker =
            std::make_unique<WorkerProcess>(scratch(), std::vector<std::string>(), WorkerProcess::Dismissal::hang_up);
    }
    // Thus a compiler that is killed leaves nothing behind.
    const ScratchFolder temporary(scratch());
    execution.environment.emplace("TMPDIR", temporary.path().string());
    // A command that runs Paretune does so within our turn.
    execution.environment.emplace(turns_variable, "off");
    execution.folder = folder_;
    // The worker keeps the deadline, since only it can end all that the command started.
    constexpr double grace = 600;
    try {
        const Answer answer = worker->call(
            to_message(execution), {.first_phase = worker::Phase::running, .running = execution.deadline + grace});
        if (const auto* fault = std::get_if<WorkerFault>(&answer)) {
            return {worker::Completion::Kind::failed, "the worker that started it was lost: " + fault->reason};
        }
        worker::Completion completion = completion_in(std::get<worker::Message>(answer));
        for (const std::filesystem::path file : completion.accesses.written) {
            disks_.add(file.parent_path());
        }
        // One that succeeded may not have noticed that its output was cut short.
        completion.kind == worker::Completion::Kind::succeeded
            ? disks_.require_room()
            : disks_.suspect(completion.cause + "\n" + completion.errors);
        return completion;
    } catch (...) {
        worker.reset();
        throw;
    }
}

std::string last_line(std::string_view text) {
    const std::size_t last = text.find_last_not_of(" \t\r\n");
    return last == std::string::npos ? "" : line_at(text, last);
}

std::string first_error_line(std::string_view text) {
    static const RE2 error(R"((?i)\berror\b[^\n]{0,12}:|CMake Error|undefined reference|cannot find|\*\*\* )",
                           RE2::Latin1);
    re2::StringPiece match;
    if (!error.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, &match, 1)) {
        return last_line(text);
    }
    const auto at = static_cast<std::size_t>(match.data() - text.data());
    std::string line = line_at(text, at);
    // CMake gives the place on one line and the cause on the next.
    if (const std::size_t next = text.find_first_not_of(" \r\n", text.find('\n', at));
        line.ends_with(':') && next != std::string::npos) {
        line += " " + line_at(text.substr(next), 0);
    }
    return line;
}

} // namespace paretune::measure
