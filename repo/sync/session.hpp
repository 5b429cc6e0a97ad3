#pragma once

#include "repo/sync/bookmarks.hpp"
#include "repo/sync/connection.hpp"
#include "repo/sync/identity.hpp"

namespace paretune::sync {

/// One command's dealings with a server, from the greeting on.
struct Session {
    repo::Store& store;
    const ServerSettings& settings;
    Connection& connection;
    Greeting greeting;
    Bookmarks bookmarks;

    /// Tells the server the chosen nickname and the invitation, if it lacks them. Throws Refusal if it would not take
    /// this contributor's results.
    void introduce(const Identity& identity);

    /// Sends the retractions that the server has not acknowledged, and sums up its receipts.
    Receipt send_retractions(const Identity& identity);

    /// The ids of this contributor's results on the server.
    std::vector<std::string> contributions(const Identity& identity, const std::string& program);
};

/// Greets the server and runs `job`, with no other sync of this store under way. If the server turns out to have been
/// restored, before or meanwhile, the bookmarks start over and so does the job. `contributor` may be empty.
void in_session(repo::Store& store, const ServerSettings& settings, const std::string& contributor,
                const std::function<void(Session&)>& job);

} // namespace paretune::sync
