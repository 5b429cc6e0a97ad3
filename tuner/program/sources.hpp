#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace paretune::program {

/// Joins kernel sources and their headers into one text that needs no file, holds no absolute path, and keeps
/// compiler messages pointing at the right lines.
class SourceBundle {
public:
    /// Headers are sought beside the file that includes them, then in `folder`, then in `include_folders`.
    /// All other paths are relative to `folder`.
    SourceBundle(std::filesystem::path folder, std::vector<std::filesystem::path> include_folders);

    /// Throws InputError.
    void add(const std::filesystem::path& source);

    const std::string& text() const { return text_; }
    const std::set<std::filesystem::path>& files() const { return files_; }

private:
    struct File {
        std::filesystem::path path;
        /// As `#line` gives it.
        std::filesystem::path name;
    };
    class Inclusion;

    /// `certain` means that no #if can skip this place.
    void write(const File& file, bool certain);

    std::filesystem::path folder_;
    std::vector<std::filesystem::path> include_folders_;
    std::string text_;
    std::set<std::filesystem::path> files_;
    /// The files being written, outermost first, by their real paths.
    std::vector<std::filesystem::path> open_;
    /// The macro that guards each file read so far, or "".
    std::map<std::filesystem::path, std::string> guards_;
    /// Guards that are sure to be defined by now, so that their files need not be written again.
    std::set<std::string, std::less<>> settled_guards_;
    std::size_t inclusions_ = 0;
};

} // namespace paretune::program
