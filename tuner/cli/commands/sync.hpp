#pragma once

#include "repo/sync/client.hpp"
#include "tuner/cli/command_line.hpp"

namespace paretune::cli {

/// Where the command line puts what it is told about a server.
struct ServerOptions {
    std::string url;
    /// The last one counts, and an empty one removes the name.
    std::vector<std::string> nicknames;
    std::string invitation;
    std::string ca_file;
    std::optional<double> timeout;
    std::vector<std::string> allowed;

    /// They print notes to the standard error. Throws InputError if no server is named.
    sync::ServerSettings settings() const;
};

/// --server, --ca-file and --network-timeout, and for a command that `contributes` --nickname, --invitation and
/// --allow.
Command& add_server_options(Command& command, ServerOptions& server, bool contributes);

/// For people: a line, and one more for each reason to pass results over. No final newline.
std::string report_text(const sync::PushReport& report);
std::string report_text(const sync::PullReport& report);

void add_sync(CommandLine& line, Options& options);

} // namespace paretune::cli
