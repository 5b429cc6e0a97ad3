#pragma once

#include "repo/store.hpp"

#include <functional>

namespace paretune::sync {

/// How to reach a server, and what to tell it.
struct ServerSettings {
    std::string url;
    /// Empty leaves the name as it is.
    std::string nickname;
    /// For the first push to a server that admits only invited contributors.
    std::string invitation;
    /// Certificates to trust in place of the system's.
    std::string ca_file;
    /// Seconds without a byte after which a request is given up and tried again.
    double timeout = 30;
    /// Told of retries and of a restored server, and called between batches with an empty note. It may throw to stop.
    std::function<void(std::string_view note)> progress = [](std::string_view) {};
};

/// Programs by name. Empty means all of them.
using Programs = std::vector<std::string>;

/// How many results were passed over, by the reason.
using Reasons = std::map<std::string, std::size_t>;

struct PushReport {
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
    ~Client();

    /// Sends the local results that the server lacks. The first push makes the user's key.
    PushReport push(const Programs& programs);

    /// Shows the JSON of each request that `push` would upload, and changes nothing.
    PushReport preview(const Programs& programs, const std::function<void(std::string_view json)>& show);

    PullReport pull(const Programs& programs);

    /// Withdraws this user's results with these ids, which may be abbreviated. Returns how many the server removed.
    std::size_t retract_results(const std::vector<std::string>& ids);

    /// The same for all that this user's key has pushed of these programs, from whichever store.
    std::size_t retract_programs(const Programs& programs);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace paretune::sync
