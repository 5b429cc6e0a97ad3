#pragma once

#include "support/json.hpp"
#include "tests/harness/fixtures.hpp"

#include <sys/types.h>

#include <vector>

namespace paretune::testing {

using Words = std::vector<std::string>;

struct Outcome {
    /// The exit status, or 128 plus the signal.
    int status = 0;
    std::string out;
    std::string err;

    /// The standard output as JSON. Fails the test, showing both outputs, if it is not.
    Json json() const;
};

/// A running `paretune`, which is killed if nobody waits for it.
class Process {
public:
    /// `environment` adds NAME=VALUE entries to ours.
    Process(const std::filesystem::path& folder, const Words& arguments, const Words& environment);
    ~Process();

    pid_t id() const { return id_; }
    /// What it has written to its standard output so far.
    std::string output() const;
    Outcome wait();

private:
    ScratchFolder outputs_;
    pid_t id_ = 0;
};

/// Someone with a working folder, a home and a store of their own, who runs the real program.
class User : public Folder {
public:
    /// NAME=VALUE entries for every later command.
    Words environment;

    Process start(const Words& arguments) const;
    Outcome run(const Words& arguments) const { return start(arguments).wait(); }

    /// Runs with --json, and requires success.
    Json json(Words arguments) const;
};

} // namespace paretune::testing
