#pragma once

#include "repo/store.hpp"

// What an operator does to a server's store, whether or not the server is running. Faults of the operator are
// InputErrors, and others RunErrors.

namespace paretune::server {

struct Member {
    std::string contributor;
    std::string nickname;
    /// The operator's label for their invitation.
    std::string invited_as;
    std::size_t results = 0;
    bool is_banned = false;
};

/// Those with the most results first.
std::vector<Member> members(const repo::Store& store);

/// A code that admits the first key to present it. Only its hash is kept.
std::string invite(repo::Store& store, const std::string& label);

/// The whole key of the only member whose key starts so. A whole key need not be a member's.
std::string whole_key(const repo::Store& store, const std::string& start);

/// Deletes the contributor's results, here and from others at their next pull, and returns how many there were.
std::size_t ban(repo::Store& store, const std::string& contributor);

/// Their next push brings their results back.
void unban(repo::Store& store, const std::string& contributor);

/// Copies the store as it is at one moment to a new file, which appears whole or not at all.
void back_up(const repo::Store& store, const std::filesystem::path& copy);

} // namespace paretune::server
