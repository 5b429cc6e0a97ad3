#include "repo/server/log.hpp"

#include "repo/sql.hpp"
#include "support/hash.hpp"

#include <unordered_set>

namespace paretune::server {
namespace {

using repo::execute;
using repo::first_value;
using repo::with;

/// Puts a batch together again from its entry and from those of its results that are still there.
class BatchReader {
public:
    explicit BatchReader(SQLite::Database& database)
        : results_(database,
                   fmt::format("SELECT context, {} FROM results WHERE sequence BETWEEN ? AND ?", repo::result_columns)),
          context_(database, fmt::format("SELECT {} FROM contexts LEFT JOIN contributors USING (source) "
                                         "WHERE context = ?",
                                         repo::context_columns)) {}

    sync::Batch read(std::int64_t first, std::int64_t last, std::string_view content) {
        sync::Batch batch{.signature = std::string(content.substr(0, sync::signature_digits))};
        for (with(results_, first, last); results_.executeStep();) {
            if (batch.rows.empty()) {
                with(context_, results_.getColumn(0).getInt64()).executeStep();
                batch.context = repo::context_in(context_, 0);
                batch.contributor = batch.context.origin.source;
            }
            batch.rows.push_back(repo::row_in(results_, 1));
        }
        const std::string_view ids = content.substr(sync::signature_digits);
        if (batch.rows.empty() || ids.size() == batch.rows.size() * sync::id_digits) {
            return batch;
        }
        std::unordered_multiset<std::string_view> present;
        for (const repo::ResultRow& row : batch.rows) {
            present.insert(row.id);
        }
        for (std::size_t at = 0; at < ids.size(); at += sync::id_digits) {
            if (const std::string_view id = ids.substr(at, sync::id_digits); !present.extract(id)) {
                batch.omitted.emplace_back(id);
            }
        }
        return batch;
    }

private:
    SQLite::Statement results_;
    SQLite::Statement context_;
};

} // namespace

void Log::start() {
    execute(database_, "INSERT OR IGNORE INTO log VALUES (1, ?, 'void', '', '', 0, 0, '')", unique_id());
}

std::string Log::server_id() const {
    return first_value<std::string>(database_, "SELECT token FROM log WHERE position = 1");
}

std::string Log::mark() const {
    return first_value<std::string>(database_, "SELECT position || '-' || token FROM log ORDER BY position DESC");
}

bool Log::knows(const std::string& mark) const {
    return first_value<bool>(
        database_, "SELECT position || '-' || token = ?1 FROM log WHERE position = CAST(?1 AS INTEGER)", mark);
}

void Log::append(const char* kind, const std::string& contributor, const std::string& content,
                 const std::string& program, const sync::Holdings::Tally& added) {
    execute(database_, "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", unique_id(), kind, program, contributor,
            added.first, added.last, content);
}

void Log::void_entries(const char* kind, const std::string& contributor) {
    execute(database_,
            "UPDATE log SET kind = 'void', program = '', source = '', content = '' "
            "WHERE source = ? AND kind = ?",
            contributor, kind);
}

void Log::append(const sync::Batch& batch, const sync::Holdings::Tally& added) {
    append("batch", batch.contributor, batch.signature + signed_ids(batch), batch.context.program, added);
}

void Log::append(const sync::Retraction& retraction) {
    append("retraction", retraction.contributor, to_json(retraction));
    execute(database_,
            "UPDATE log SET kind = 'void', program = '', source = '', content = '' WHERE source = ? AND kind = 'batch' "
            "AND NOT EXISTS (SELECT 1 FROM results WHERE sequence BETWEEN first AND last)",
            retraction.contributor);
}

void Log::append(const sync::Profile& profile) {
    void_entries("profile", profile.contributor);
    append("profile", profile.contributor, to_json(profile));
}

void Log::append(const sync::Ban& ban) {
    for (const char* kind : {"batch", "profile", "ban"}) {
        void_entries(kind, ban.contributor);
    }
    append("ban", ban.contributor, '"' + ban.contributor + '"');
}

void Log::void_ban(const std::string& contributor) {
    void_entries("ban", contributor);
}

std::string Log::changes(std::int64_t after, const std::string& program) const {
    const SQLite::Transaction snapshot(database_);
    SQLite::Statement entry(database_, "SELECT position, kind, first, last, content FROM log WHERE position > ?1 "
                                       "AND kind != 'void' AND (?2 = '' OR program IN ('', ?2)) ORDER BY position");
    BatchReader batches(database_);
    std::string page = R"({"changes":[)";
    std::size_t count = 0;
    for (with(entry, after, program); page.size() < sync::usual_size && count < sync::most_batches;) {
        if (!entry.executeStep()) {
            after = first_value<std::int64_t>(database_, "SELECT max(position) FROM log");
            break;
        }
        after = entry.getColumn(0).getInt64();
        const std::string kind = entry.getColumn(1);
        const std::string content = entry.getColumn(4);
        const std::string opening = fmt::format("{}\n{{\"{}\":", count == 0 ? "" : ",", kind);
        if (kind != "batch") {
            page.append(opening).append(content);
        } else if (const sync::Batch batch =
                       batches.read(entry.getColumn(2).getInt64(), entry.getColumn(3).getInt64(), content);
                   !batch.rows.empty()) {
            append_json(page += opening, batch);
        } else {
            continue;
        }
        page += '}';
        ++count;
    }
    return page += fmt::format(R"(],"position":{},"more":{},"mark":"{}"}})", after, !entry.isDone(), mark());
}

sync::Contributions Log::contributions(const std::string& contributor, std::int64_t after,
                                       const std::string& program) const {
    constexpr std::size_t usual_count = 50'000;
    SQLite::Statement row(database_,
                          "SELECT position, id FROM log CROSS JOIN results ON sequence BETWEEN first AND last "
                          "WHERE source = ?1 AND kind = 'batch' AND position > ?2 AND ?3 IN ('', program) "
                          "ORDER BY position");
    sync::Contributions page{.position = after};
    for (with(row, contributor, after, program); row.executeStep();) {
        const std::int64_t position = row.getColumn(0).getInt64();
        page.more = position != page.position && page.ids.size() >= usual_count;
        if (page.more) {
            break;
        }
        page.position = position;
        page.ids.push_back(row.getColumn(1));
    }
    return page;
}

} // namespace paretune::server
