#include "support/files.hpp"

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/plain_file.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace paretune {

namespace fs = std::filesystem;

namespace {

/// Such as /dev/stdout, which leads to a plain file if the shell has redirected it.
bool names_descriptor(const fs::path& path) {
    return path.parent_path() == "/dev" || path.parent_path() == "/dev/fd";
}

std::error_code write_in_place(const fs::path& path, std::string_view content) {
    std::ofstream file(path, std::ios::binary);
    // A network file system may tell of a full disk only on closing.
    if (file << content) {
        file.close();
    }
    return {file ? 0 : errno, std::generic_category()};
}

} // namespace

std::string read_file(const fs::path& path, std::uintmax_t limit) {
    refuse_endless(path);
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) {
        throw InputError("{}: cannot read it as a file: {}; check the path", path.string(), error.message());
    }
    if (size > limit) {
        throw InputError("{}: {} bytes is over the limit of {} for this kind of file; use a smaller one", path.string(),
                         size, limit);
    }
    std::string content(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size))) {
        throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
    }
    return content;
}

void write_file(const fs::path& path, std::string_view content) {
    std::error_code error;
    const fs::file_status before = fs::status(path, error);
    if (fs::exists(before) && (!fs::is_regular_file(before) || names_descriptor(path))) {
        error = write_in_place(path, content);
    } else if (fs::exists(before) && access(path.c_str(), W_OK) != 0) {
        error.assign(errno, std::generic_category());
    } else {
        const fs::path target = fs::exists(before) ? fs::canonical(path) : path;
        const fs::path draft = target.parent_path() / (".paretune-" + unique_id());
        error = write_in_place(draft, content);
        if (!error) {
            if (fs::exists(before)) {
                fs::permissions(draft, before.permissions(), error);
            }
            fs::rename(draft, target, error);
        }
        if (error) {
            unlink(draft.c_str());
        }
    }
    if (error) {
        throw RunError("{}: cannot write it: {}", path.string(), error.message());
    }
}

fs::path own_executable() {
    return fs::read_symlink("/proc/self/exe");
}

fs::path share_folder() {
    // Beside the program in a build tree; one level up for a program in a subfolder, such as bin.
    const fs::path folder = own_executable().parent_path();
    const fs::path beside = folder / "share/paretune";
    return fs::exists(beside) ? beside : folder.parent_path() / "share/paretune";
}

fs::path scratch_parent() {
    const char* chosen = std::getenv("TMPDIR");
    const char* temporary = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    const char* home = std::getenv("HOME");
    struct statvfs mount{};
    return home != nullptr && statvfs(temporary, &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0 ? home : temporary;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
    std::string name = fs::absolute(parent / "paretune-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) {
        throw RunError("{}: cannot make a scratch folder there: {}; set TMPDIR to a writable folder", parent.string(),
                       std::strerror(errno));
    }
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace paretune
