#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <string_view>

namespace paretune {

/// Whether nothing more can be written there. A quota, a lack of inodes and `ulimit -f` count as full.
bool is_full(const std::filesystem::path& folder);

/// The disks that compilers, drivers and programs write on. A full one makes them fail in every way, which must not be
/// held against what they were given. Threads may share it.
class Disks {
public:
    explicit Disks(const std::filesystem::path& folder) { add(folder); }

    /// The folder need not exist yet.
    void add(const std::filesystem::path& folder);

    /// Throws RunError if one is full.
    void require_room() const;

    /// For after a failure that printed `told`. Throws RunError if that speaks of a full disk, or if one has so little
    /// room that what failed may have filled it, and then removed its files.
    void suspect(std::string_view told) const;

private:
    void claim(off_t bytes) const;

    mutable std::mutex mutex_;
    std::map<dev_t, std::filesystem::path> folders_;
};

} // namespace paretune
