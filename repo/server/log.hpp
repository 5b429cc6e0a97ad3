#pragma once

#include "repo/sync/holdings.hpp"
#include "repo/sync/replies.hpp"

namespace paretune::server {

/// Everything that has changed a server's results, in order. Clients pull it from a position on. An entry may be
/// voided but never goes, since some client's mark may name it. A batch's entry has the signature and the ids; its
/// results are read from the store, so whatever was deleted there is not passed on.
class Log {
public:
    explicit Log(const repo::Store& store) : database_(store.database()) {}

    /// Makes the first entry if there is none. Its token is the server's id.
    void start();
    std::string server_id() const;

    std::string mark() const;
    bool knows(const std::string& mark) const;

    void append(const sync::Batch& batch, const sync::Holdings::Tally& added);
    void append(const sync::Retraction& retraction);
    /// It voids the one before.
    void append(const sync::Profile& profile);
    /// It voids the contributor's batches and profile.
    void append(const sync::Ban& ban);
    void void_ban(const std::string& contributor);

    /// A page of JSON. An empty program stands for all.
    std::string changes(std::int64_t after, const std::string& program) const;
    sync::Contributions contributions(const std::string& contributor, std::int64_t after,
                                      const std::string& program) const;

private:
    void append(const char* kind, const std::string& contributor, const std::string& content,
                const std::string& program = "", const sync::Holdings::Tally& added = {});
    void void_entries(const char* kind, const std::string& contributor);

    SQLite::Database& database_;
};

} // namespace paretune::server
