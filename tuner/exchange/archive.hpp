#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

struct archive;

namespace paretune::exchange {

/// Reads a zip or tar archive, compressed or not, entry by entry. It writes nothing. Throws InputError.
class ArchiveReader {
public:
    explicit ArchiveReader(std::filesystem::path file);

    struct Entry {
        std::string name;
        /// Not a link or a device.
        bool is_file = false;
        bool is_executable = false;
    };

    /// Passes over folders.
    std::optional<Entry> next();

    /// More of the current entry.
    std::size_t read(std::span<char> buffer);
    std::string read_rest(std::size_t limit);

private:
    [[noreturn]] void fail() const;

    std::filesystem::path file_;
    std::unique_ptr<archive, int (*)(archive*)> archive_;
    std::string name_;
    std::size_t entries_ = 0;
    std::uint64_t bytes_ = 0;
};

struct ArchivedFile {
    std::string name;
    std::string content;
    bool is_executable = false;
};

/// A zip file that holds no owner and no date. Throws RunError.
std::string zip(std::span<const ArchivedFile> files);

} // namespace paretune::exchange
