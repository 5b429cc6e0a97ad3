#pragma once

#include "repo/store.hpp"
#include "repo/sync/replies.hpp"

namespace paretune::sync {

/// Where a push has got to in one local context.
struct Cursor {
    std::int64_t context = 0;
    std::int64_t sequence = 0;
};

/// How far a store has come with one server. All of it is true as of `mark`, and moves together with it.
class Bookmarks {
public:
    /// Only reads. A server that the store has not met has been sent nothing.
    Bookmarks(const repo::Store& store, const std::string& url);

    /// Knows a server that has moved by its id. A new one at a known address counts as that one, restored.
    Bookmarks(repo::Store& store, const std::string& url, const std::string& id);

    std::int64_t server() const { return server_; }
    std::string mark() const;

    /// The server has lost some of what it knew: everything is to be pushed, retracted and pulled again.
    void start_over();
    void push_again(const std::string& program);
    void pull_again(const std::string& program);
    void note_pardons(std::int64_t pardons);

    /// The nickname that was last chosen for this server, if any was.
    std::optional<std::string> nickname() const;
    void choose_nickname(const std::string& nickname);

    /// The local contexts with results past their cursors. Empty names match all.
    std::vector<Cursor> unpushed(const std::string& program, const std::string& fingerprint) const;
    void note_pushed(std::span<const Cursor> cursors, const std::string& mark);

    std::int64_t pulled_until(const std::string& program) const;
    /// Call it in the transaction that stores what was pulled.
    void note_pulled(const std::string& program, std::int64_t position, const std::string& mark);

    /// These are never pushed to this server again.
    void retract(std::span<const std::string> ids);
    /// The same for all that it has ever acknowledged, whether or not it still knows them.
    void retract_pushed(const std::string& program);
    std::vector<std::string> unsent_retractions() const;
    void note_retracted(std::span<const std::string> ids, const std::string& mark);

private:
    void set_mark(const std::string& mark);

    SQLite::Database& database_;
    std::int64_t server_ = 0;
};

} // namespace paretune::sync
