#pragma once

#include "repo/appender.hpp"
#include "repo/sync/messages.hpp"

namespace paretune::sync {

/// One transaction on the results that a store holds on the word of one server. A server treats uploads just as a
/// client treats what it pulls. Nothing here can touch a local or imported result, or one that another server also
/// vouches for.
class Holdings {
public:
    /// The key under which a server holds its own.
    static constexpr std::int64_t own = 0;

    Holdings(repo::Store& store, std::int64_t server);

    struct Tally {
        std::size_t changed = 0;
        /// Those that are here under another's name, and stay so.
        std::size_t foreign = 0;
        /// The sequence numbers that `add` gave.
        std::int64_t first = 0;
        std::int64_t last = 0;
        /// Whether `withdraw` had not heard of some id before.
        bool is_news = false;
    };

    /// A result belongs to the first to sign it. Once its owner has withdrawn it, nobody can add it again.
    Tally add(const Batch& batch);
    Tally withdraw(const Retraction& retraction);

    /// Returns how many results that removed.
    std::size_t remove_contributor(const std::string& contributor);
    void set_nickname(const std::string& contributor, const std::string& nickname);

    void commit();

private:
    /// The sequence number if the result is this contributor's, 0 if it is another's, and nothing if it is not here.
    std::optional<std::int64_t> locate(const std::string& id, const std::string& contributor);
    bool release(std::int64_t sequence);

    SQLite::Database& database_;
    std::int64_t server_;
    repo::Appender appender_;
    SQLite::Statement is_withdrawn_;
    SQLite::Statement locate_;
    SQLite::Statement hold_;
    SQLite::Statement release_;
    SQLite::Statement delete_;
    bool has_removed_ = false;
};

/// Gives the connection the memory, and its log the length, that suit adding results by the thousand.
void expect_many_results(repo::Store& store);

} // namespace paretune::sync
