#pragma once

#include "repo/result.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace SQLite {
class Database;
}

namespace paretune::repo {

/// `paretune/store.db` under XDG_DATA_HOME.
std::filesystem::path default_store_file();

/// Whether a store that exists may not be written, or is marked as not to be.
bool is_read_only(const std::filesystem::path& file);

/// Whatever is left empty matches everything.
struct ContextFilter {
    std::string fingerprint;
    std::string program;
    std::optional<Origin::Kind> origin;
};

struct StoredContext {
    /// Its row, which means nothing in another store.
    std::int64_t key = 0;
    Context context;
};

/// A set of results in one SQLite file, which several processes may share. It keeps a write-ahead log, so a commit
/// survives the death of the process without making a campaign wait for the disk.
class Store {
public:
    enum class Access { read, write };

    /// For reading, a missing file is an empty store and the file is left as it is. Throws InputError.
    Store(std::filesystem::path file, Access access);
    ~Store();

    const std::filesystem::path& file() const { return file_; }

    /// For the parts of repo/ that have queries of their own; see rows.hpp.
    SQLite::Database& database() const { return *database_; }

    /// Sets the results' ids and commits them together: result n in context n, or all in the only context. Adding one
    /// again changes nothing. Returns how many were new.
    std::size_t add(std::span<const Context> contexts, std::span<Result> results);

    /// Those that have results, the most recently extended last. It reads no result, so it is quick in any store.
    std::vector<StoredContext> contexts(const ContextFilter& filter) const;

    /// Their results, the most recently measured history last.
    std::vector<History> histories(std::span<const StoredContext> contexts) const;

    /// Everything with this fingerprint, whoever measured it.
    std::vector<History> histories(std::string_view fingerprint) const;

    /// A history that holds just the result whose id starts so. Throws InputError if there are several.
    std::optional<History> find(std::string_view id_prefix) const;

    /// How many results belong to other versions of the program with this name.
    std::size_t count_outdated(std::string_view program, std::string_view fingerprint) const;

private:
    void open_for_reading();
    void open_for_writing();

    std::filesystem::path file_;
    std::unique_ptr<SQLite::Database> database_;
};

} // namespace paretune::repo
