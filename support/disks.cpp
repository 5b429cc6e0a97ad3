#include "support/disks.hpp"

#include "support/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace paretune {
namespace {

constexpr off_t least_room = 64 << 10;
constexpr off_t room_for_a_build = 4 << 20;
constexpr std::string_view full_disk_remedy =
    "no configuration is blamed. Make room, or set TMPDIR if it is the temporary folder; the same command resumes";

std::filesystem::path nearest_existing(std::filesystem::path folder) {
    while (access(folder.c_str(), F_OK) != 0 && folder.has_relative_path()) {
        folder = folder.parent_path();
    }
    return folder.empty() ? "." : folder;
}

/// The error that tells of it, or zero. Only trying shows a quota.
int lack_of_room(const std::filesystem::path& folder, off_t bytes) {
    const int file = open(nearest_existing(folder).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    const int error = file < 0 || fallocate(file, 0, 0, bytes) != 0 ? errno : 0;
    close(file);
    return error == ENOSPC || error == EDQUOT || error == EFBIG ? error : 0;
}

} // namespace

bool is_full(const std::filesystem::path& folder) {
    return lack_of_room(folder, least_room) != 0;
}

void Disks::add(const std::filesystem::path& folder) {
    const std::scoped_lock lock(mutex_);
    if (struct stat status{}; stat(nearest_existing(folder).c_str(), &status) == 0) {
        folders_.try_emplace(status.st_dev, folder);
    }
}

void Disks::claim(off_t bytes) const {
    const std::scoped_lock lock(mutex_);
    for (const auto& [device, folder] : folders_) {
        if (const int error = lack_of_room(folder, bytes); error != 0) {
            throw RunError("{}: its disk is full, or nearly ({}); {}", folder.string(), std::strerror(error),
                           full_disk_remedy);
        }
    }
}

void Disks::require_room() const {
    claim(least_room);
}

void Disks::suspect(std::string_view told) const {
    claim(room_for_a_build);
    for (const std::string_view words : {std::strerror(ENOSPC), std::strerror(EDQUOT), strsignal(SIGXFSZ)}) {
        if (const std::size_t at = told.find(words); at != std::string_view::npos) {
            const std::size_t start = told.rfind('\n', at) + 1;
            throw RunError("a disk is full ({:.300}); {}", told.substr(start, at + words.size() - start),
                           full_disk_remedy);
        }
    }
}

} // namespace paretune
