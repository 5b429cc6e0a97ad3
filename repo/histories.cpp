#include "repo/histories.hpp"

#include "repo/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace paretune::repo {
namespace {

/// What `Context::same_as` compares, with what most often differs first.
auto identity_of(const Context& context) {
    const Platform& platform = context.platform;
    return std::tie(context.origin.source, context.origin.kind, context.dataset_hash, context.sizes, platform.device,
                    platform.driver, platform.kind, platform.vendor, platform.reported_name, platform.compute_units,
                    platform.settings, context.fingerprint);
}

} // namespace

std::vector<UnreadHistory> unread_histories(const Store& store, std::span<const StoredContext> contexts) {
    struct Group {
        const Context* context = nullptr;
        std::vector<std::int64_t> keys;
        /// The sequence number of its last result, and when that was measured.
        std::pair<std::int64_t, std::int64_t> last;
    };
    std::vector<Group> groups;
    std::map<decltype(identity_of(std::declval<const Context&>())), std::size_t> places;
    naming_failures(store.file(), read_remedy, [&] {
        const Snapshot snapshot(store.database());
        SQLite::Statement last(store.database(),
                               "SELECT sequence, measured_at FROM results WHERE context = ? ORDER BY sequence DESC");
        for (const auto& [key, context] : contexts) {
            if (!with(last, key).executeStep()) {
                continue;
            }
            const auto [place, is_new] = places.try_emplace(identity_of(context), groups.size());
            Group& group = is_new ? groups.emplace_back() : groups[place->second];
            group.context = &context;
            group.keys.push_back(key);
            group.last = std::max(group.last, {last.getColumn(0).getInt64(), last.getColumn(1).getInt64()});
        }
    });
    std::ranges::stable_sort(groups, {}, [](const Group& group) { return group.last.second; });
    std::vector<UnreadHistory> found;
    found.reserve(groups.size());
    for (Group& group : groups) {
        found.push_back({*group.context, std::move(group.keys)});
    }
    return found;
}

History read_history(const Store& store, const UnreadHistory& unread) {
    History history{unread.context};
    naming_failures(store.file(), read_remedy, [&] {
        SQLite::Statement row(store.database(),
                              fmt::format("SELECT {} FROM results WHERE context IN ({}) ORDER BY sequence",
                                          result_columns, fmt::join(unread.keys, ",")));
        while (row.executeStep()) {
            history.results.push_back(result_in(row, 0));
        }
    });
    return history;
}

std::string latest_trial(const Store& store, const UnreadHistory& unread) {
    const std::string query =
        fmt::format("SELECT trial FROM results INDEXED BY results_in_trials WHERE context IN ({}) "
                    "AND trial != '' ORDER BY sequence DESC LIMIT 1",
                    fmt::join(unread.keys, ","));
    std::string trial;
    naming_failures(store.file(), read_remedy,
                    [&] { trial = first_value<std::string>(store.database(), query.c_str()); });
    return trial;
}

std::set<std::int64_t> contexts_in_trial(const Store& store, const Origin& origin, const std::string& trial) {
    std::set<std::int64_t> keys;
    naming_failures(store.file(), read_remedy, [&] {
        SQLite::Statement row(store.database(), R"(
            SELECT context FROM contexts WHERE origin = ? AND source = ? AND EXISTS (
                SELECT 1 FROM results INDEXED BY results_in_trials
                WHERE context = contexts.context AND trial = ? AND trial != ''))");
        for (with(row, std::string(name_of(origin.kind)), origin.source, trial); row.executeStep();) {
            keys.insert(row.getColumn(0).getInt64());
        }
    });
    return keys;
}

} // namespace paretune::repo
