#pragma once

#include "repo/store.hpp"

#include <set>

// Finding histories is quick in any store, and reading them is not. These let a query read only those that it needs.

namespace paretune::repo {

struct UnreadHistory {
    Context context;
    /// Several if the program or the dataset was renamed.
    std::vector<std::int64_t> keys;
};

/// The most recently measured last.
std::vector<UnreadHistory> unread_histories(const Store& store, std::span<const StoredContext> contexts);

History read_history(const Store& store, const UnreadHistory& unread);

/// The last that it took part in, or nothing.
std::string latest_trial(const Store& store, const UnreadHistory& unread);

/// The keys of that origin's contexts that took part in it.
std::set<std::int64_t> contexts_in_trial(const Store& store, const Origin& origin, const std::string& trial);

} // namespace paretune::repo
