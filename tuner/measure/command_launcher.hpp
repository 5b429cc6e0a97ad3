#pragma once

#include "support/disks.hpp"
#include "support/files.hpp"
#include "tuner/measure/worker_process.hpp"
#include "tuner/worker/command.hpp"

namespace paretune::measure {

/// Runs commands in a program's folder, through workers that outlive the tuner just long enough to clear up.
class CommandLauncher {
public:
    CommandLauncher(std::filesystem::path folder, std::size_t slots);

    std::size_t slots() const { return workers_.size(); }

    /// Goes when the tuner does, however that ends.
    const std::filesystem::path& scratch() const { return scratch_.path(); }

    /// Different slots may be used at the same time. Throws Interrupted or RunError.
    worker::Completion execute(worker::Execution execution, std::size_t slot = 0);

    /// Those that commands write on. `execute` throws if one is full.
    Disks& disks() { return disks_; }

private:
    std::filesystem::path folder_;
    ScratchFolder scratch_;
    std::vector<std::unique_ptr<WorkerProcess>> workers_;
    Disks disks_;
};

/// The first line of `text` that looks like an error, or else its last line; shortened to fit a message.
std::string first_error_line(std::string_view text);
std::string last_line(std::string_view text);

} // namespace paretune::measure
