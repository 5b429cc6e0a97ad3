#include "repo/schema.hpp"

#include "support/error.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <array>

namespace paretune::repo {
namespace {

constexpr int application_id = 0x50544e45; // "PTNE"

/// Entry n takes a store from version n to n + 1. Add entries; never edit a released one.
constexpr std::array migrations{R"(
    CREATE TABLE contexts (
        context INTEGER PRIMARY KEY,
        fingerprint TEXT NOT NULL,
        program TEXT NOT NULL,
        dataset TEXT NOT NULL,
        dataset_hash TEXT NOT NULL,
        sizes TEXT NOT NULL,
        platform TEXT NOT NULL,
        UNIQUE (fingerprint, program, dataset, dataset_hash, sizes, platform));
    CREATE TABLE results (
        sequence INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        context INTEGER NOT NULL REFERENCES contexts,
        config TEXT NOT NULL,
        status TEXT NOT NULL,
        reason TEXT NOT NULL,
        samples TEXT NOT NULL,
        metrics TEXT NOT NULL,
        stage TEXT NOT NULL,
        stopped_early INTEGER NOT NULL,
        deadline REAL NOT NULL,
        verified INTEGER NOT NULL,
        reference TEXT NOT NULL,
        trial TEXT NOT NULL,
        baseline INTEGER NOT NULL,
        measured_at INTEGER NOT NULL);
    CREATE INDEX results_by_context ON results (context);
)",
                                R"(
    CREATE TABLE contexts_with_origin (
        context INTEGER PRIMARY KEY,
        fingerprint TEXT NOT NULL,
        program TEXT NOT NULL,
        dataset TEXT NOT NULL,
        dataset_hash TEXT NOT NULL,
        sizes TEXT NOT NULL,
        platform TEXT NOT NULL,
        origin TEXT NOT NULL DEFAULT 'local',
        source TEXT NOT NULL DEFAULT '',
        UNIQUE (fingerprint, origin, program, dataset, dataset_hash, sizes, platform, source));
    INSERT INTO contexts_with_origin SELECT *, 'local', '' FROM contexts;
    DROP TABLE contexts;
    ALTER TABLE contexts_with_origin RENAME TO contexts;
    CREATE INDEX contexts_by_program ON contexts (program, origin);
    CREATE TABLE contributors (source TEXT PRIMARY KEY, nickname TEXT NOT NULL) WITHOUT ROWID;
    -- Rankings read nothing but these two.
    CREATE INDEX results_in_trials ON results (context, trial, baseline, config, status, verified, id, metrics)
        WHERE trial != '';
    CREATE INDEX results_that_failed ON results (config, context, status, stopped_early) WHERE status != 'ok';
    CREATE TABLE synopses (fingerprint TEXT PRIMARY KEY, synopsis TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE extracts (context INTEGER PRIMARY KEY, latest INTEGER NOT NULL, extract TEXT NOT NULL);

    -- Others' results: which servers vouch for each, and which were taken back. A server calls itself 0.
    CREATE TABLE held (
        sequence INTEGER NOT NULL,
        server INTEGER NOT NULL,
        PRIMARY KEY (sequence, server)) WITHOUT ROWID;
    CREATE TABLE withdrawn (
        server INTEGER NOT NULL,
        id TEXT NOT NULL,
        source TEXT NOT NULL,
        was_held INTEGER NOT NULL,
        PRIMARY KEY (server, id, source)) WITHOUT ROWID;

    -- How far a client has come with each server.
    CREATE TABLE servers (
        server INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        url TEXT UNIQUE,
        mark TEXT NOT NULL DEFAULT '',
        nickname TEXT,
        pardons INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE pushed (
        server INTEGER NOT NULL,
        context INTEGER NOT NULL,
        sequence INTEGER NOT NULL,
        furthest INTEGER NOT NULL,
        PRIMARY KEY (server, context)) WITHOUT ROWID;
    CREATE TABLE pulled (
        server INTEGER NOT NULL,
        program TEXT NOT NULL,
        position INTEGER NOT NULL,
        PRIMARY KEY (server, program)) WITHOUT ROWID;
    CREATE TABLE retracted (
        server INTEGER NOT NULL,
        id TEXT NOT NULL,
        is_sent INTEGER NOT NULL,
        PRIMARY KEY (server, id)) WITHOUT ROWID;
    CREATE INDEX retracted_unsent ON retracted (server) WHERE is_sent = 0;

    -- A server's own.
    CREATE TABLE log (
        position INTEGER PRIMARY KEY,
        token TEXT NOT NULL,
        kind TEXT NOT NULL,
        program TEXT NOT NULL,
        source TEXT NOT NULL,
        first INTEGER NOT NULL,
        last INTEGER NOT NULL,
        content TEXT NOT NULL);
    CREATE INDEX log_by_source ON log (source, kind);
    CREATE TABLE members (
        source TEXT PRIMARY KEY,
        revision INTEGER NOT NULL DEFAULT 0,
        is_banned INTEGER NOT NULL DEFAULT 0,
        pardons INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
    CREATE TABLE invitations (hash TEXT PRIMARY KEY, label TEXT NOT NULL, source TEXT UNIQUE) WITHOUT ROWID;
)"};

std::size_t checked_version(SQLite::Database& database, const std::filesystem::path& file) {
    // One statement sees one state, even while another process is creating the store.
    SQLite::Statement header(database, "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                                       "FROM pragma_application_id, pragma_user_version");
    header.executeStep();
    const std::size_t version = header.getColumn(1).getUInt();
    if (header.getColumn(0).getInt() != application_id && (version != 0 || header.getColumn(2).getInt() != 0)) {
        throw InputError("{}: this database is not a Paretune store; name another file with --store", file.string());
    }
    if (version > migrations.size()) {
        throw InputError("{}: a newer Paretune wrote this store (format {}, and this one knows up to {}); upgrade, or "
                         "name another file with --store",
                         file.string(), version, migrations.size());
    }
    return version;
}

} // namespace

bool is_current(SQLite::Database& database, const std::filesystem::path& file) {
    return checked_version(database, file) == migrations.size();
}

void migrate(SQLite::Database& database, const std::filesystem::path& file) {
    SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
    for (std::size_t version = checked_version(database, file); version < migrations.size(); ++version) {
        database.exec(migrations.at(version));
    }
    database.exec(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, migrations.size()));
    transaction.commit();
}

} // namespace paretune::repo
