#pragma once

#include "tuner/worker/stream.hpp"

#include <map>
#include <set>

namespace paretune::worker {

/// One command to start.
struct Execution {
    std::vector<std::string> arguments;
    /// Added to the worker's own.
    std::map<std::string, std::string> environment;
    std::string folder;
    double deadline = 0;
    /// It is stopped once it has used this much processor time and lasted as long, or else has lasted twice as long.
    std::optional<double> cut_after;
    std::optional<std::size_t> cores;
    /// Whether to record which files it opens, which slows each opening by some microseconds.
    bool watch = false;
    /// Whether a watch also keeps the small text files that it overwrites.
    bool keep_overwritten = false;
};

/// What a command and its descendants did with plain files, by their real paths.
struct Accesses {
    /// The kernel would not let it be watched.
    bool refused = false;
    /// Read or executed, and left unchanged.
    std::set<std::string> read;
    std::set<std::string> executed;
    std::set<std::string> written;
    /// Those of `written` that it read too.
    std::set<std::string> read_back;
    /// Only appended to, as logs are.
    std::set<std::string> appended;
    /// Looked for in vain; listed only if it failed.
    std::set<std::string> missing;
    /// What some of `written` held before.
    std::map<std::string, std::string> overwritten;
};

struct Completion {
    enum class Kind { succeeded, failed, not_started, timed_out, cut_short };
    Kind kind = Kind::succeeded;
    /// Why it failed or did not start.
    std::string cause;
    double wall_seconds = 0;
    /// The processor time that it used, divided by the cores that it was allowed.
    double busy_seconds = 0;
    double peak_bytes = 0;
    /// The ends of what it printed.
    std::string output;
    std::string errors;
    /// A `program::extend_digest` of what came before `output`; empty if that is all of it.
    std::string earlier_output;
    Accesses accesses;
};

/// Runs the command, and returns once it and every process that it started have ended. Throws RunError.
Completion execute(const Execution& execution);

Message to_message(const Execution& execution);
Message to_message(Completion completion);
Execution execution_in(const Message& request);
Completion completion_in(const Message& answer);

} // namespace paretune::worker
