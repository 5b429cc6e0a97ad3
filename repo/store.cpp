#include "repo/store.hpp"

#include "repo/result_json.hpp"
#include "repo/schema.hpp"
#include "support/error.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace paretune::repo {
namespace {

namespace fs = std::filesystem;

constexpr int busy_timeout_ms = 60'000;

constexpr std::string_view select_results =
    "SELECT context, program, fingerprint, dataset, dataset_hash, sizes, platform, id, config, status, reason, "
    "samples, metrics, stage, stopped_early, deadline, verified, reference, trial, baseline, measured_at "
    "FROM contexts JOIN results USING (context) ";

template <typename T>
T parsed(const SQLite::Column& column) {
    return Json::parse(column.getText()).get<T>();
}

Context context_in(SQLite::Statement& row) {
    return {row.getColumn(1),
            row.getColumn(2),
            row.getColumn(3),
            row.getColumn(4),
            parsed<Bindings>(row.getColumn(5)),
            parsed<Platform>(row.getColumn(6))};
}

Result result_in(SQLite::Statement& row) {
    return {.id = row.getColumn(7),
            .config = parsed<Bindings>(row.getColumn(8)),
            .status = status_named(row.getColumn(9).getText()),
            .reason = row.getColumn(10),
            .samples = parsed<Samples>(row.getColumn(11)),
            .metrics = parsed<Metrics>(row.getColumn(12)),
            .stage = stage_named(row.getColumn(13).getText()),
            .stopped_early = row.getColumn(14).getInt() != 0,
            .deadline = row.getColumn(15),
            .verified = row.getColumn(16).getInt() != 0,
            .reference = row.getColumn(17),
            .trial = row.getColumn(18),
            .baseline = row.getColumn(19).getInt() != 0,
            .measured_at = row.getColumn(20).getInt64()};
}

/// Runs `action`, naming the store in whatever goes wrong inside SQLite or with what it holds.
auto naming_failures(const fs::path& file, std::string_view remedy, const auto& action) {
    try {
        return action();
    } catch (const SQLite::Exception& error) {
        throw RunError("{}: {}; {}", file.string(), error.what(), remedy);
    } catch (const Json::exception& error) {
        throw RunError("{}: a stored result is damaged ({}); {}", file.string(), error.what(), remedy);
    }
}

constexpr std::string_view read_remedy = "restore the store from a copy, or name another with --store";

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
    try {
        if (access == Access::write) {
            open_for_writing();
        } else {
            open_for_reading();
        }
    } catch (const SQLite::Exception& error) {
        throw InputError("{}: cannot {} the store: {}; check the file and its folder, or name another with --store",
                         file_.string(), access == Access::write ? "write" : "read", error.what());
    } catch (const fs::filesystem_error& error) {
        throw InputError("{}: cannot reach the store: {}; name another with --store", file_.string(),
                         error.code().message());
    }
}

Store::~Store() = default;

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
        auto stored = std::make_unique<SQLite::Database>(writable || has_log ? path.string() : immutable_uri(path),
                                                         mode | SQLite::OPEN_URI, busy_timeout_ms);
        if (is_current(*stored, file_)) {
            database_ = std::move(stored);
            return;
        }
        SQLite::Backup(*database_, *stored).executeStep();
    }
    migrate(*database_, file_);
}

void Store::add(std::span<const Context> contexts, std::span<Result> results) {
    naming_failures(file_, "what was stored before is safe, and the same command resumes from there", [&] {
        SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
        for (std::size_t n = 0; n < results.size(); ++n) {
            const Context& context = contexts[n];
            Result& result = results[n];
            check_possible(result);
            result.id = result_id(context, result);
            SQLite::Statement place(*database_, "INSERT INTO contexts VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT DO "
                                                "UPDATE SET program = program RETURNING context");
            SQLite::bind(place, context.fingerprint, context.program, context.dataset, context.dataset_hash,
                         dump(context.sizes), dump(context.platform));
            place.executeStep();
            SQLite::Statement insert(*database_, "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                                                 "?, ?, ?, ?) ON CONFLICT (id) DO NOTHING");
            SQLite::bind(insert, result.id, place.getColumn(0).getInt64(), dump(result.config),
                         std::string(name_of(result.status)), result.reason, dump(result.samples), dump(result.metrics),
                         std::string(name_of(result.stage)), int{result.stopped_early}, result.deadline,
                         int{result.verified}, result.reference, result.trial, int{result.baseline},
                         result.measured_at);
            insert.exec();
        }
        transaction.commit();
    });
}

std::vector<History> Store::histories(std::string_view fingerprint) const {
    return naming_failures(file_, read_remedy, [&] {
        SQLite::Statement row(*database_, fmt::format("{} WHERE fingerprint = ? ORDER BY sequence", select_results));
        row.bind(1, std::string(fingerprint));
        std::vector<History> found;
        std::map<std::int64_t, std::size_t> places;
        while (row.executeStep()) {
            const auto [place, is_new] = places.try_emplace(row.getColumn(0).getInt64());
            if (is_new) {
                // A renamed dataset or program continues the same history.
                const Context context = context_in(row);
                const auto same = std::ranges::find_if(found, [&](auto& old) { return old.context.same_as(context); });
                place->second = same - found.begin();
                (same == found.end() ? found.emplace_back() : *same).context = context;
            }
            found[place->second].results.push_back(result_in(row));
        }
        std::ranges::stable_sort(found, {}, [](const History& history) { return history.results.back().measured_at; });
        return found;
    });
}

std::optional<History> Store::find(std::string_view id_prefix) const {
    return naming_failures(file_, read_remedy, [&]() -> std::optional<History> {
        SQLite::Statement row(*database_, fmt::format("{} WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2", select_results));
        row.bind(1, std::string(id_prefix));
        if (!row.executeStep()) {
            return std::nullopt;
        }
        History history{context_in(row), {result_in(row)}};
        if (row.executeStep()) {
            throw InputError("several results have an id that starts with \"{}\"; give more of it", id_prefix);
        }
        return history;
    });
}

std::size_t Store::count_outdated(std::string_view program, std::string_view fingerprint) const {
    return naming_failures(file_, read_remedy, [&] {
        SQLite::Statement count(*database_, "SELECT count(*) FROM contexts JOIN results USING (context) "
                                            "WHERE program = ? AND fingerprint != ?");
        SQLite::bind(count, std::string(program), std::string(fingerprint));
        count.executeStep();
        return static_cast<std::size_t>(count.getColumn(0).getInt64());
    });
}

} // namespace paretune::repo
