#pragma once

#include "repo/sync/messages.hpp"

#include <variant>

// Signed messages from JSON, with every check made. Each function throws Refusal.

namespace paretune::sync {

/// All of it or nothing: batches of one contributor, without a flaw.
std::vector<Batch> read_upload(const std::string& json);

/// `server` is the id that they must be addressed to.
Retraction read_retraction(const std::string& json, std::string_view server);

struct Introduction {
    Profile profile;
    std::string invitation;
};

Introduction read_introduction(const std::string& json, std::string_view server);

/// One page of a server's log.
struct Changes {
    std::string mark;
    std::int64_t position = 0;
    bool more = false;
    std::vector<std::variant<Batch, Retraction, Profile, Ban>> accepted;
    /// How many results or other changes failed a check, by the reason.
    std::map<std::string, std::size_t> refused;
};

/// A change that fails a check does not spoil the others.
Changes read_changes(const std::string& json, std::string_view server, std::int64_t now);

/// A stored row, as a server would read and check it.
repo::Result reread(const repo::Context& context, const repo::ResultRow& row, std::int64_t now);

} // namespace paretune::sync
