#include "support/files.hpp"

#include "support/error.hpp"

#include <sys/statvfs.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace paretune {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::uintmax_t limit) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) {
        throw InputError("{}: cannot read it as a file: {}; check the path", path.string(), error.message());
    }
    if (size > limit) {
        throw InputError("{}: {} bytes is over the limit of {} for this kind of file", path.string(), size, limit);
    }
    std::string content(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size))) {
        throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
    }
    return content;
}

void write_file(const fs::path& path, std::string_view content) {
    std::ofstream file(path, std::ios::binary);
    if (!file.write(content.data(), static_cast<std::streamsize>(content.size())).flush()) {
        throw RunError("{}: cannot write it: {}", path.string(), std::strerror(errno));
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
