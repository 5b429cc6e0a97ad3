#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace paretune::datasets {

/// A file of any size, read where it lies. Copies share one mapping.
class MappedFile {
public:
    /// Throws InputError if it is unreadable or not a plain file.
    explicit MappedFile(const std::filesystem::path& path);

    std::string_view bytes() const { return {start_.get(), size_}; }

    /// Brings all of it into memory.
    void load() const;
    /// Gives back the memory that reading `part` took. It can still be read.
    void forget(std::string_view part) const;

private:
    friend class Spool;
    MappedFile(int descriptor, const std::filesystem::path& path);
    void map(int descriptor, const std::filesystem::path& path);

    std::shared_ptr<char> start_;
    std::size_t size_ = 0;
};

/// A temporary file without a name, for data that may not fit in memory. Throws RunError.
class Spool {
public:
    Spool();

    void append(const void* data, std::size_t bytes);
    MappedFile finish();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path folder_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

} // namespace paretune::datasets
