#include "repo/store.hpp"

#include "repo/appender.hpp"
#include "repo/excerpt.hpp"
#include "repo/schema.hpp"
#include "support/disks.hpp"
#include "support/error.hpp"
#include "support/plain_file.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

namespace paretune::repo {
namespace {

namespace fs = std::filesystem;

constexpr int busy_timeout_ms = 60'000;

/// Changing the journal mode does not wait for other processes as other statements do.
void start_write_ahead_log(SQLite::Database& database) {
    for (int waited = 0; (database.tryExec("PRAGMA journal_mode = WAL") & 0xff) == SQLITE_BUSY; waited += 10) {
        if (waited > busy_timeout_ms) {
            throw SQLite::Exception("another process keeps it locked");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

std::string immutable_uri(const fs::path& file) {
    std::string uri = "file:";
    for (const unsigned char byte : file.string()) {
        uri += fmt::format("%{:02x}", byte);
    }
    return uri + "?immutable=1";
}

} // namespace

fs::path default_store_file() {
    const char* data = std::getenv("XDG_DATA_HOME");
    if (data != nullptr && *data == '/') {
        return fs::path(data) / "paretune/store.db";
    }
    const char* home = std::getenv("HOME");
    if (home == nullptr || *home == '\0') {
        throw InputError("neither XDG_DATA_HOME nor HOME is set; name a store with --store FILE");
    }
    return fs::path(home) / ".local/share/paretune/store.db";
}

bool is_read_only(const fs::path& file) {
    // The mark counts too, since access() lets root write anything.
    const fs::path path = fs::canonical(file);
    return access(path.c_str(), W_OK) != 0 || access(path.parent_path().c_str(), W_OK) != 0 ||
           (fs::status(path).permissions() & fs::perms::owner_write) == fs::perms::none;
}

Store::Store(fs::path file, Access access) : file_(std::move(file)) {
    refuse_endless(file_);
    try {
        if (access == Access::write) {
            open_for_writing();
        } else {
            open_for_reading();
        }
    } catch (const SQLite::Exception& error) {
        if (is_full(file_.parent_path())) {
            throw RunError("{}: its disk is full ({}); make room, or name another store with --store", file_.string(),
                           error.what());
        }
        throw InputError("{}: cannot {} the store: {}; check the file and its folder, or name another with --store",
                         file_.string(), access == Access::write ? "write" : "read", error.what());
    } catch (const fs::filesystem_error& error) {
        throw InputError("{}: cannot reach the store: {}; name another with --store", file_.string(),
                         error.code().message());
    }
}

Store::~Store() {
    // A copy in memory is not worth it.
    if (database_->getTotalChanges() == 0 || database_->getFilename() == ":memory:") {
        return;
    }
    try {
        prepare_excerpts(*this);
    } catch (const RunError&) {
        // They only save time, and a reader can make its own.
        return;
    }
}

void Store::open_for_writing() {
    const fs::path path = fs::absolute(file_);
    fs::create_directories(path.parent_path());
    if (fs::exists(path) && is_read_only(path)) {
        throw SQLite::Exception("it is read-only");
    }
    database_ = std::make_unique<SQLite::Database>(path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE,
                                                   busy_timeout_ms);
    const bool current = is_current(*database_, file_);
    start_write_ahead_log(*database_);
    database_->exec("PRAGMA synchronous = NORMAL");
    if (!current) {
        migrate(*database_, file_);
    }
    // Find out now, and not after the first build, whether a write can start.
    database_->exec("BEGIN IMMEDIATE; ROLLBACK");
}

void Store::open_for_reading() {
    database_ = std::make_unique<SQLite::Database>(":memory:", SQLite::OPEN_READWRITE);
    if (fs::exists(file_)) {
        const fs::path path = fs::canonical(file_);
        const bool writable = !is_read_only(path);
        // A reader of a logged database makes two side files. With leave to write it removes them again; without,
        // it must be told that it needs none.
        const bool has_log = fs::exists(path.string() + "-wal");
        const int mode = writable && !has_log ? SQLite::OPEN_READWRITE : SQLite::OPEN_READONLY;
        auto stored =
            std::make_unique<SQLite::Database>(writable || has_log ? path.string() : immutable_uri(path),
                                               mode | SQLite::OPEN_URI | SQLite::OPEN_NOMUTEX, busy_timeout_ms);
        if (writable && (stored->tryExec("PRAGMA user_version") & 0xff) == SQLITE_IOERR) {
            // On a full disk there is no room for the log's index. A connection that is alone keeps it in memory.
            stored = std::make_unique<SQLite::Database>(path.string(), SQLite::OPEN_READWRITE, busy_timeout_ms);
            stored->exec("PRAGMA locking_mode = EXCLUSIVE");
        }
        if (is_current(*stored, file_)) {
            database_ = std::move(stored);
            return;
        }
        SQLite::Backup(*database_, *stored).executeStep();
    }
    migrate(*database_, file_);
}

std::size_t Store::add(std::span<const Context> contexts, std::span<Result> results) {
    std::size_t added = 0;
    naming_failures(file_, "what was stored before is safe, and the same command resumes from there", [&] {
        Appender appender(*this);
        std::int64_t key = 0;
        for (std::size_t n = 0; n < results.size(); ++n) {
            const Context& context = contexts[contexts.size() == 1 ? 0 : n];
            key = n == 0 || contexts.size() > 1 ? appender.place(context) : key;
            added += appender.add(key, context, results[n]) ? 1 : 0;
        }
        appender.commit();
    });
    return added;
}

std::vector<StoredContext> Store::contexts(const ContextFilter& filter) const {
    const std::array<std::pair<std::string_view, std::string>, 3> wanted{
        {{"fingerprint", filter.fingerprint},
         {"program", filter.program},
         {"origin", std::string(filter.origin ? name_of(*filter.origin) : "")}}};
    std::string conditions;
    for (const auto& [column, value] : wanted) {
        conditions += value.empty() ? "" : fmt::format(" AND {0} = :{0}", column);
    }
    std::vector<StoredContext> unsorted;
    std::vector<std::pair<std::int64_t, std::size_t>> order;
    naming_failures(file_, read_remedy, [&] {
        SQLite::Statement row(*database_, fmt::format("SELECT context, (SELECT max(sequence) FROM results WHERE "
                                                      "results.context = contexts.context), {} FROM contexts LEFT JOIN "
                                                      "contributors USING (source) WHERE 1 {}",
                                                      context_columns, conditions));
        for (const auto& [column, value] : wanted) {
            if (!value.empty()) {
                row.bind(fmt::format(":{}", column), value);
            }
        }
        while (row.executeStep()) {
            if (const std::int64_t latest = row.getColumn(1).getInt64(); latest != 0) {
                order.emplace_back(latest, unsorted.size());
                unsorted.push_back({row.getColumn(0).getInt64(), context_in(row, 2)});
            }
        }
    });
    // SQLite would sort whole rows.
    std::ranges::sort(order);
    std::vector<StoredContext> found;
    found.reserve(order.size());
    for (const auto& [latest, place] : order) {
        found.push_back(std::move(unsorted[place]));
    }
    return found;
}

std::vector<History> Store::histories(std::span<const StoredContext> contexts) const {
    std::vector<History> found;
    for (const UnreadHistory& unread : unread_histories(*this, contexts)) {
        // Another process may have pulled their retraction meanwhile.
        if (History history = read_history(*this, unread); !history.results.empty()) {
            found.push_back(std::move(history));
        }
    }
    return found;
}

std::vector<History> Store::histories(std::string_view fingerprint) const {
    return histories(contexts({.fingerprint = std::string(fingerprint)}));
}

std::optional<History> Store::find(std::string_view id_prefix) const {
    std::optional<History> history;
    naming_failures(file_, read_remedy, [&] {
        SQLite::Statement row(*database_, fmt::format("SELECT {}, {} FROM results JOIN contexts USING (context) LEFT "
                                                      "JOIN contributors USING (source) WHERE id >= ?1 AND id < ?1 || "
                                                      "'g' LIMIT 2",
                                                      context_columns, result_columns));
        row.bind(1, std::string(id_prefix));
        if (!row.executeStep()) {
            return;
        }
        history = {context_in(row, 0), {result_in(row, context_column_count)}};
        if (row.executeStep()) {
            throw InputError("several results have an id that starts with \"{}\"; give more of it", id_prefix);
        }
    });
    return history;
}

std::size_t Store::count_outdated(std::string_view program, std::string_view fingerprint) const {
    std::size_t outdated = 0;
    naming_failures(file_, read_remedy, [&] {
        SQLite::Statement count(*database_, "SELECT count(*) FROM contexts JOIN results USING (context) "
                                            "WHERE program = ? AND fingerprint != ?");
        SQLite::bind(count, std::string(program), std::string(fingerprint));
        count.executeStep();
        outdated = static_cast<std::size_t>(count.getColumn(0).getInt64());
    });
    return outdated;
}

} // namespace paretune::repo
