#include "repo/sync/holdings.hpp"

#include "repo/sql.hpp"

namespace paretune::sync {
namespace {

using repo::execute;
using repo::with;

const std::string delete_empty_contexts = "DELETE FROM contexts WHERE origin = 'pulled' AND "
                                          "NOT EXISTS (SELECT 1 FROM results WHERE results.context = contexts.context)";

} // namespace

Holdings::Holdings(repo::Store& store, std::int64_t server)
    : database_(store.database()), server_(server), appender_(store),
      is_withdrawn_(database_, "SELECT 1 FROM withdrawn WHERE server = ? AND id = ? AND (was_held OR source = ?)"),
      locate_(database_, "SELECT sequence * (origin = 'pulled' AND source = ?2) FROM results "
                         "JOIN contexts USING (context) WHERE id = ?1"),
      hold_(database_, "INSERT OR IGNORE INTO held VALUES (?, ?)"),
      release_(database_, "DELETE FROM held WHERE sequence = ? AND server = ?"),
      delete_(database_,
              "DELETE FROM results WHERE sequence = ?1 AND NOT EXISTS (SELECT 1 FROM held WHERE sequence = ?1)") {}

std::optional<std::int64_t> Holdings::locate(const std::string& id, const std::string& contributor) {
    if (!with(locate_, id, contributor).executeStep()) {
        return std::nullopt;
    }
    return locate_.getColumn(0).getInt64();
}

bool Holdings::release(std::int64_t sequence) {
    const bool is_removed = with(release_, sequence, server_).exec() > 0 && with(delete_, sequence).exec() > 0;
    has_removed_ = has_removed_ || is_removed;
    return is_removed;
}

Holdings::Tally Holdings::add(const Batch& batch) {
    Tally tally;
    const std::int64_t context = appender_.place(batch.context);
    for (const repo::ResultRow& row : batch.rows) {
        if (with(is_withdrawn_, server_, row.id, batch.contributor).executeStep()) {
            continue;
        }
        std::optional<std::int64_t> sequence = appender_.add(context, row);
        if (sequence) {
            tally.first = tally.changed++ == 0 ? *sequence : tally.first;
            tally.last = *sequence;
        } else if (sequence = locate(row.id, batch.contributor); sequence == 0) {
            ++tally.foreign;
            continue;
        }
        with(hold_, sequence.value(), server_).exec();
    }
    if (tally.changed == 0) {
        execute(database_, (delete_empty_contexts + " AND context = ?").c_str(), context);
    }
    return tally;
}

Holdings::Tally Holdings::withdraw(const Retraction& retraction) {
    Tally tally;
    // An id that is not here is noted too, as a restored server may yet be sent it. That binds only the signer.
    SQLite::Statement note(database_, "INSERT OR IGNORE INTO withdrawn VALUES (?, ?, ?, ?)");
    for (const std::string& id : retraction.ids) {
        const std::optional<std::int64_t> sequence = locate(id, retraction.contributor);
        if (sequence == 0) {
            ++tally.foreign;
            continue;
        }
        tally.is_news |= with(note, server_, id, retraction.contributor, int{sequence.has_value()}).exec() > 0;
        tally.changed += sequence && release(*sequence) ? 1 : 0;
    }
    return tally;
}

std::size_t Holdings::remove_contributor(const std::string& contributor) {
    std::vector<std::int64_t> sequences;
    SQLite::Statement row(database_, "SELECT sequence FROM contexts CROSS JOIN results USING (context) "
                                     "WHERE origin = 'pulled' AND source = ?");
    for (with(row, contributor); row.executeStep();) {
        sequences.push_back(row.getColumn(0).getInt64());
    }
    std::size_t removed = 0;
    for (const std::int64_t sequence : sequences) {
        removed += release(sequence) ? 1 : 0;
    }
    if (removed == sequences.size()) {
        set_nickname(contributor, "");
    }
    return removed;
}

void Holdings::set_nickname(const std::string& contributor, const std::string& nickname) {
    if (nickname.empty()) {
        execute(database_, "DELETE FROM contributors WHERE source = ?", contributor);
    } else {
        execute(database_, "INSERT OR REPLACE INTO contributors VALUES (?, ?)", contributor, nickname);
    }
}

void Holdings::commit() {
    is_withdrawn_.reset();
    locate_.reset();
    if (has_removed_) {
        database_.exec(delete_empty_contexts);
    }
    appender_.commit();
}

void expect_many_results(repo::Store& store) {
    // Ids are random, so each commit dirties pages all over their index. A long log copies each back less often.
    store.database().exec("PRAGMA cache_size = -50000; PRAGMA wal_autocheckpoint = 30000; "
                          "PRAGMA journal_size_limit = 200000000; PRAGMA secure_delete = ON");
}

} // namespace paretune::sync
