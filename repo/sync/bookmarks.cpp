#include "repo/sync/bookmarks.hpp"

#include "repo/sql.hpp"

namespace paretune::sync {
namespace {

using repo::execute;
using repo::first_value;
using repo::with;

constexpr auto at_once = SQLite::TransactionBehavior::IMMEDIATE;

} // namespace

Bookmarks::Bookmarks(const repo::Store& store, const std::string& url)
    : database_(store.database()),
      server_(first_value<std::int64_t>(database_, "SELECT server FROM servers WHERE url = ?", url)) {}

Bookmarks::Bookmarks(repo::Store& store, const std::string& url, const std::string& id) : Bookmarks(store, url) {
    const auto by_id = first_value<std::int64_t>(database_, "SELECT server FROM servers WHERE id = ?", id);
    if (by_id != 0 && by_id == server_) {
        return;
    }
    SQLite::Transaction transaction(database_, at_once);
    server_ = by_id != 0 ? by_id : server_;
    execute(database_, "UPDATE servers SET url = NULL WHERE url = ?", url);
    if (execute(database_, "UPDATE servers SET url = ?, id = ? WHERE server = ?", url, id, server_) == 0) {
        execute(database_, "INSERT INTO servers (url, id) VALUES (?, ?)", url, id);
        server_ = database_.getLastInsertRowid();
    }
    transaction.commit();
}

std::string Bookmarks::mark() const {
    return first_value<std::string>(database_, "SELECT mark FROM servers WHERE server = ?", server_);
}

void Bookmarks::set_mark(const std::string& mark) {
    execute(database_, "UPDATE servers SET mark = ? WHERE server = ?", mark, server_);
}

void Bookmarks::start_over() {
    SQLite::Transaction transaction(database_, at_once);
    push_again("");
    pull_again("");
    execute(database_, "UPDATE retracted SET is_sent = 0 WHERE server = ?", server_);
    set_mark("");
    transaction.commit();
}

void Bookmarks::push_again(const std::string& program) {
    execute(database_,
            "UPDATE pushed SET sequence = 0 WHERE server = ?1 AND "
            "context IN (SELECT context FROM contexts WHERE ?2 IN ('', program))",
            server_, program);
}

void Bookmarks::pull_again(const std::string& program) {
    execute(database_, "DELETE FROM pulled WHERE server = ?1 AND (?2 = '' OR program IN ('', ?2))", server_, program);
}

void Bookmarks::note_pardons(std::int64_t pardons) {
    if (first_value<std::int64_t>(database_, "SELECT pardons FROM servers WHERE server = ?", server_) != pardons) {
        push_again("");
        execute(database_, "UPDATE servers SET pardons = ? WHERE server = ?", pardons, server_);
    }
}

std::optional<std::string> Bookmarks::nickname() const {
    SQLite::Statement row(database_, "SELECT nickname FROM servers WHERE server = ? AND nickname NOT NULL");
    return with(row, server_).executeStep() ? std::optional(row.getColumn(0).getString()) : std::nullopt;
}

void Bookmarks::choose_nickname(const std::string& nickname) {
    execute(database_, "UPDATE servers SET nickname = ? WHERE server = ?", nickname, server_);
}

std::vector<Cursor> Bookmarks::unpushed(const std::string& program, const std::string& fingerprint) const {
    SQLite::Statement row(database_, R"(
        SELECT contexts.context, coalesce(pushed.sequence, 0) AS done
        FROM contexts LEFT JOIN pushed ON server = ?1 AND pushed.context = contexts.context
        WHERE origin = 'local' AND ?2 IN ('', program) AND ?3 IN ('', fingerprint)
            AND done < (SELECT max(sequence) FROM results WHERE results.context = contexts.context)
        ORDER BY contexts.context)");
    std::vector<Cursor> cursors;
    for (with(row, server_, program, fingerprint); row.executeStep();) {
        cursors.push_back({row.getColumn(0).getInt64(), row.getColumn(1).getInt64()});
    }
    return cursors;
}

void Bookmarks::note_pushed(std::span<const Cursor> cursors, const std::string& mark) {
    SQLite::Transaction transaction(database_, at_once);
    SQLite::Statement note(database_, "INSERT INTO pushed VALUES (?1, ?2, ?3, ?3) "
                                      "ON CONFLICT DO UPDATE SET sequence = ?3, furthest = max(furthest, ?3)");
    for (const Cursor& cursor : cursors) {
        with(note, server_, cursor.context, cursor.sequence).exec();
    }
    set_mark(mark);
    transaction.commit();
}

std::int64_t Bookmarks::pulled_until(const std::string& program) const {
    return first_value<std::int64_t>(
        database_, "SELECT max(position) FROM pulled WHERE server = ? AND program IN ('', ?)", server_, program);
}

void Bookmarks::note_pulled(const std::string& program, std::int64_t position, const std::string& mark) {
    execute(database_, "INSERT OR REPLACE INTO pulled VALUES (?, ?, ?)", server_, program, position);
    set_mark(mark);
}

void Bookmarks::retract(std::span<const std::string> ids) {
    SQLite::Transaction transaction(database_, at_once);
    SQLite::Statement note(database_, "INSERT OR REPLACE INTO retracted VALUES (?, ?, 0)");
    for (const std::string& id : ids) {
        with(note, server_, id).exec();
    }
    transaction.commit();
}

void Bookmarks::retract_pushed(const std::string& program) {
    execute(database_, R"(
        INSERT OR IGNORE INTO retracted SELECT server, id, 0
        FROM pushed JOIN contexts USING (context) JOIN results USING (context)
        WHERE server = ?1 AND ?2 IN ('', program) AND results.sequence <= furthest)",
            server_, program);
}

std::vector<std::string> Bookmarks::unsent_retractions() const {
    SQLite::Statement row(
        database_, "SELECT id FROM retracted INDEXED BY retracted_unsent WHERE server = ? AND is_sent = 0 LIMIT ?");
    std::vector<std::string> ids;
    for (with(row, server_, std::int64_t{most_ids}); row.executeStep();) {
        ids.push_back(row.getColumn(0));
    }
    return ids;
}

void Bookmarks::note_retracted(std::span<const std::string> ids, const std::string& mark) {
    SQLite::Transaction transaction(database_, at_once);
    SQLite::Statement note(database_, "UPDATE retracted SET is_sent = 1 WHERE server = ? AND id = ?");
    for (const std::string& id : ids) {
        with(note, server_, id).exec();
    }
    set_mark(mark);
    transaction.commit();
}

} // namespace paretune::sync
