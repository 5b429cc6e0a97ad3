#pragma once

#include "repo/store.hpp"

#include <functional>

namespace paretune::sync {

/// How to reach a server, and what to tell it.
struct ServerSettings {
    std::string url;
    /// Nothing leaves the name as it is, and an empty one removes it.
    std::optional<std::string> nickname;
    /// For the first push to a server that admits only invited contributors.
    std::string invitation;
    /// Certificates to trust in place of the system's.
    std::string ca_file;
    /// Seconds without progress after which a request is given up and tried again.
    double timeout = 30;
    /// Text that may leave although it looks like a path, a user or a host.
    std::vector<std::string> allowed;
    /// Whether to go over everything once more, including what was held back or refused.
    bool again = false;
    /// Told of retries and of a restored server, and called between batches with an empty note. It may throw to stop.
    /// Calls may come from another thread.
    std::function<void(std::string_view note)> progress = [](std::string_view) {};
};

/// Programs by name. Empty means all of them.
using Programs = std::vector<std::string>;

/// How many results were passed over, by the reason.
using Reasons = std::map<std::string, std::size_t>;

struct PushReport {
    /// The public key; empty in a preview before the first push.
    std::string contributor;
    /// New to the server.
    std::size_t pushed = 0;
    /// Sent, but the server had them or knew them as withdrawn.
    std::size_t known = 0;
    /// They could have named a user, host or path, or no server would accept them.
    Reasons held_back;
};

struct PullReport {
    std::size_t pulled = 0;
    /// Pulled earlier, and since withdrawn or their contributor banned.
    std::size_t removed = 0;
    /// They were forged, malformed or impossible.
    Reasons refused;
};

/// Keeps one store in step with one server. Every call can be cut off at any point and repeated.
/// Throws InputError for bad settings, and RunError if the server cannot be reached or refuses.
class Client {
public:
    /// The store must be open for writing, except for `preview`.
    Client(repo::Store& store, ServerSettings settings);

    /// Sends the local results that the server lacks. The first push makes the user's key. Even with nothing to send,
    /// it fails if the server would not take this contributor's results.
    PushReport push(const Programs& programs);

    /// The same for one version of one program.
    PushReport push_version(const std::string& program, const std::string& fingerprint);

    /// Shows the JSON of each upload that `push` would make. It changes nothing and makes no connection.
    PushReport preview(const Programs& programs, const std::function<void(std::string_view json)>& show) const;

    PullReport pull(const Programs& programs);

    /// Withdraws this user's results with these ids, which may be abbreviated. Returns how many the server removed.
    std::size_t retract_results(const std::vector<std::string>& ids);

    /// The same for all that this user's key has pushed of these programs, from whichever store.
    std::size_t retract_programs(const Programs& programs);

private:
    PushReport push(const Programs& programs, const std::string& fingerprint);

    repo::Store& store_;
    ServerSettings settings_;
};

/// For loops: one empty name stands for all programs.
Programs each_of(Programs programs);

} // namespace paretune::sync
