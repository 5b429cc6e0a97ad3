#include "repo/server/administration.hpp"

#include "repo/server/log.hpp"
#include "repo/sql.hpp"
#include "repo/sync/checks.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>

namespace paretune::server {
namespace {

using repo::execute;
using repo::with;

void changing(repo::Store& store, const std::function<void()>& action) {
    repo::naming_failures(store.file(), "nothing was changed", [&] {
        store.database().exec("PRAGMA synchronous = FULL");
        sync::expect_many_results(store);
        Log(store).start();
        action();
    });
}

} // namespace

std::vector<Member> members(const repo::Store& store) {
    std::vector<Member> all;
    repo::naming_failures(store.file(), repo::read_remedy, [&] {
        SQLite::Statement row(store.database(), R"(
            SELECT source, nickname, label, amount, is_banned
            FROM members LEFT JOIN contributors USING (source) LEFT JOIN invitations USING (source)
                LEFT JOIN (SELECT source, sum((SELECT count(*) FROM results WHERE context = contexts.context)) AS amount
                           FROM contexts WHERE origin = 'pulled' GROUP BY source) USING (source)
            ORDER BY amount DESC, source)");
        while (row.executeStep()) {
            all.push_back({row.getColumn(0), row.getColumn(1), row.getColumn(2),
                           static_cast<std::size_t>(row.getColumn(3).getInt64()), row.getColumn(4).getInt() != 0});
        }
    });
    return all;
}

std::string invite(repo::Store& store, const std::string& label) {
    std::string code = unique_id();
    changing(store, [&] {
        execute(store.database(), "INSERT INTO invitations VALUES (?, ?, NULL)", content_hash(code), label);
    });
    return code;
}

std::string whole_key(const repo::Store& store, const std::string& start) {
    constexpr std::size_t shortest = 6;
    if (start.size() < shortest || !sync::is_hex(start)) {
        throw InputError("\"{}\" is not a contributor's key; give at least {} of its digits, from --contributors",
                         start, shortest);
    }
    std::vector<std::string> keys;
    repo::naming_failures(store.file(), repo::read_remedy, [&] {
        SQLite::Statement row(store.database(), "SELECT source FROM members WHERE source >= ?1 AND source < ?1 || 'g'");
        for (with(row, start); row.executeStep();) {
            keys.push_back(row.getColumn(0));
        }
    });
    if (keys.size() != 1 && start.size() != sync::key_digits) {
        throw InputError("{}: {} contributors have a key that starts with {}; see --contributors",
                         store.file().string(), keys.size(), start);
    }
    return keys.empty() ? start : keys.front();
}

std::size_t ban(repo::Store& store, const std::string& contributor) {
    std::size_t removed = 0;
    changing(store, [&] {
        sync::Holdings holdings(store, sync::Holdings::own);
        execute(store.database(),
                "INSERT INTO members (source, is_banned) VALUES (?, 1) ON CONFLICT DO UPDATE SET is_banned = 1",
                contributor);
        removed = holdings.remove_contributor(contributor);
        Log(store).append(sync::Ban{contributor});
        holdings.commit();
    });
    return removed;
}

void unban(repo::Store& store, const std::string& contributor) {
    changing(store, [&] {
        SQLite::Transaction transaction(store.database(), SQLite::TransactionBehavior::IMMEDIATE);
        if (execute(store.database(),
                    "UPDATE members SET is_banned = 0, pardons = pardons + 1 WHERE source = ? AND is_banned",
                    contributor) == 0) {
            throw InputError("{}: {} is not banned; see --contributors", store.file().string(), contributor);
        }
        Log(store).void_ban(contributor);
        transaction.commit();
    });
}

void back_up(const repo::Store& store, const std::filesystem::path& copy) {
    const std::filesystem::path folder = absolute(copy).parent_path();
    if (exists(copy) || !is_directory(folder)) {
        throw InputError("--backup {}: name a new file in a folder that exists", copy.string());
    }
    const ScratchFolder scratch(folder);
    const std::filesystem::path draft = scratch.path() / "backup";
    repo::naming_failures(copy, "check the space there", [&] {
        SQLite::Database target(draft.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
        if (SQLite::Backup(target, store.database()).executeStep() != SQLITE_DONE) {
            throw SQLite::Exception("the store stayed locked");
        }
    });
    rename(draft, copy);
}

} // namespace paretune::server
