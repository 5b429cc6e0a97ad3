#pragma once

#include "repo/sync/bookmarks.hpp"
#include "repo/sync/client.hpp"
#include "repo/sync/identity.hpp"
#include "repo/sync/privacy.hpp"

#include <deque>

namespace paretune::sync {

/// One upload, and what to note once the server has it.
struct Parcel {
    std::string json;
    std::size_t results = 0;
    Reasons held_back;
    /// Empty once the outbox is.
    std::vector<Cursor> cursors;
};

/// The local results that a server has yet to be sent, less those that must not or cannot go.
class Outbox {
public:
    struct Rules {
        Privacy privacy;
        /// Without one, a placeholder stands for the key and the signatures.
        std::optional<Identity> identity;
        std::size_t parcel_size = usual_size;
        /// What the server has turned down, by id.
        std::map<std::string, std::string> flaws;
    };

    Outbox(const repo::Store& store, std::int64_t server, const std::vector<Cursor>& cursors, const Rules& rules)
        : database_(store.database()), server_(server), cursors_(cursors.begin(), cursors.end()), rules_(rules) {}

    Parcel take();

private:
    /// The next results of the first context. Adds their size to `bytes`.
    Batch take_batch(Parcel& parcel, std::size_t& bytes);

    /// Why it stays here; empty if it may go.
    std::string objection(const repo::Context& context) const;
    std::string objection(const repo::Context& context, const repo::ResultRow& row) const;

    SQLite::Database& database_;
    std::int64_t server_;
    std::deque<Cursor> cursors_;
    const Rules& rules_;
};

} // namespace paretune::sync
