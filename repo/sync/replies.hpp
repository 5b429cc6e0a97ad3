#pragma once

#include "repo/sync/messages.hpp"

// A server's short answers. Readers throw Refusal, and pass over members that a later version may add.
//
// A mark names the latest entry of a server's log by its position and a random token. A client sends back the last mark
// that it saw, and a server that was restored from an earlier backup does not know it.

namespace paretune::sync {

/// What a server says of itself, and of the contributor who asks.
struct Greeting {
    std::string server;
    std::string mark;
    std::int64_t time = 0;
    /// Why it would refuse this contributor's uploads; empty if it would not.
    std::string objection;
    std::string nickname;
    std::int64_t revision = 0;
    /// How often a ban was lifted. A ban deletes, so after each everything has to be pushed again.
    std::int64_t pardons = 0;
};

/// A change is on the server's disk.
struct Receipt {
    std::string mark;
    /// How many results were added or removed.
    std::size_t changed = 0;
    /// How many of those named belong to another contributor.
    std::size_t foreign = 0;
};

/// One page of the ids of a contributor's results.
struct Contributions {
    std::vector<std::string> ids;
    std::int64_t position = 0;
    bool more = false;
};

std::string to_json(const Greeting& greeting);
std::string to_json(const Receipt& receipt);
std::string to_json(const Contributions& contributions);
std::string to_json(const Refusal& refusal);

Greeting read_greeting(const std::string& json);
Receipt read_receipt(const std::string& json);
Contributions read_contributions(const std::string& json);

/// Never throws: a proxy's error page has no JSON.
Refusal read_refusal(int http_status, const std::string& body);

std::string checked_mark(std::string mark);

} // namespace paretune::sync
