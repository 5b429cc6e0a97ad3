#pragma once

#include "tests/user/user.hpp"

#include <memory>

namespace paretune::testing {

/// A real `paretune serve` on a free loopback port, with a folder of its own.
class Server {
public:
    /// Waits until it listens. `options` are added to the command line.
    explicit Server(Words options = {});

    /// "http://127.0.0.1:PORT", which stays the same after a restart.
    const std::string& url() const { return url_; }
    std::filesystem::path store() const { return operator_.path() / "server.db"; }

    /// Runs `paretune serve --store STORE ARGUMENTS` beside it, as for --ban.
    Outcome administer(const Words& arguments) const;

    Outcome stop(int signal);
    void start();

private:
    User operator_;
    Words options_;
    std::string url_ = "http://127.0.0.1:0";
    std::unique_ptr<Process> process_;
};

} // namespace paretune::testing
