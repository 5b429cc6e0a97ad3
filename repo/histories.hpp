#pragma once

#include "repo/store.hpp"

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

/// Those that it took part in, the latest last.
std::vector<std::string> trials_of(const Store& store, const UnreadHistory& unread);

} // namespace paretune::repo
