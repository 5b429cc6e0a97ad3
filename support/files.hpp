#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace paretune {

/// The whole file. Throws InputError if it is unreadable, not a plain file, or larger than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::uintmax_t limit);

/// Replaces the file. Throws RunError.
void write_file(const std::filesystem::path& path, std::string_view content);

/// The running program's own file.
std::filesystem::path own_executable();

/// The folder that holds the bundled `programs`, `kernels`, `datasets` and `meta`.
std::filesystem::path share_folder();

/// The temporary folder, or the home folder if what is built in the former would not be allowed to run.
std::filesystem::path scratch_parent();

/// A new private folder, removed with all it holds when this object goes.
class ScratchFolder {
public:
    explicit ScratchFolder(const std::filesystem::path& parent = scratch_parent());
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace paretune
