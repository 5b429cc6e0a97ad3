#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s;

namespace paretune {

/// The bytes as one gzip member. `level` runs from 1, the quickest, to 9.
std::string gzip(std::string_view bytes, int level = 1);

/// The content of one gzip member, or nothing if it has more than `limit` bytes. Memory grows only with what comes
/// out. Throws InputError if the data is damaged, cut short or followed by anything.
std::optional<std::string> gunzip(std::string_view compressed, std::size_t limit);

/// Reads a file or pipe from start to end, inflating it if it is gzipped, whatever its name.
class GzipReader {
public:
    /// Throws InputError.
    explicit GzipReader(std::filesystem::path file);
    ~GzipReader();
    GzipReader(const GzipReader&) = delete;
    GzipReader& operator=(const GzipReader&) = delete;

    /// Fills the buffer, or less of it at the end. Throws InputError if the file is damaged or cut short.
    std::size_t read(std::span<char> buffer);

    /// All that is left. Throws InputError also if that is more than `limit` bytes.
    std::string read_rest(std::uintmax_t limit);

private:
    std::filesystem::path file_;
    gzFile_s* stream_;
};

} // namespace paretune
