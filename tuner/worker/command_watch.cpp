#include "tuner/worker/command_watch.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "tuner/program/digest.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <climits>

namespace paretune::worker {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_files = 1'000'000;

/// `open` has its flags in the argument after the path, and `open_how` a pointer to them.
enum class Action { open, open_how, execute, create };

struct FileCall {
    long number;
    Action action;
    int path;
    /// Whether the argument before the path is the folder that it starts from.
    bool is_at;
};

const std::vector<FileCall> file_calls = {
    {SYS_openat, Action::open, 1, true},      {SYS_openat2, Action::open_how, 1, true},
    {SYS_execve, Action::execute, 0, false},  {SYS_execveat, Action::execute, 1, true},
    {SYS_renameat2, Action::create, 3, true}, {SYS_linkat, Action::create, 3, true},
    {SYS_symlinkat, Action::create, 2, true},
#ifdef SYS_renameat
    {SYS_renameat, Action::create, 3, true},
#endif
#ifdef SYS_open
    {SYS_open, Action::open, 0, false},       {SYS_creat, Action::create, 0, false},
    {SYS_rename, Action::create, 1, false},   {SYS_link, Action::create, 1, false},
    {SYS_symlink, Action::create, 1, false},
#endif
};

/// Copies as much as is mapped there.
void read_memory(pid_t pid, std::uint64_t address, void* into, std::size_t bytes) {
    const iovec local{into, bytes};
    const iovec remote{reinterpret_cast<void*>(address), bytes}; // NOLINT(performance-no-int-to-ptr)
    process_vm_readv(pid, &local, 1, &remote, 1, 0);
}

/// Absolute, or empty if it cannot be read.
std::string path_of(const seccomp_notif& notice, const FileCall& call) {
    std::array<char, PATH_MAX + 1> text{};
    read_memory(static_cast<pid_t>(notice.pid), notice.data.args[call.path], text.data(), PATH_MAX);
    if (text[0] == '/' || text[0] == '\0') {
        return text.data();
    }
    const int start = call.is_at ? static_cast<int>(notice.data.args[call.path - 1]) : AT_FDCWD;
    std::error_code error;
    const fs::path folder = fs::read_symlink(start == AT_FDCWD ? fmt::format("/proc/{}/cwd", notice.pid)
                                                               : fmt::format("/proc/{}/fd/{}", notice.pid, start),
                                             error);
    return error ? "" : (folder / text.data()).string();
}

int flags_of(const seccomp_notif& notice, const FileCall& call) {
    std::uint64_t flags = call.action == Action::create ? O_WRONLY | O_TRUNC : O_RDONLY;
    if (call.action == Action::open) {
        flags = notice.data.args[call.path + 1];
    } else if (call.action == Action::open_how) {
        read_memory(static_cast<pid_t>(notice.pid), notice.data.args[call.path + 1], &flags, sizeof flags);
    }
    return static_cast<int>(flags);
}

/// Empty for a file that nobody would edit by hand.
std::string small_text(const fs::path& file) {
    try {
        const std::string text = read_file(file, 1 << 20);
        return text.find('\0') == std::string::npos ? text : "";
    } catch (const InputError&) {
        return "";
    }
}

/// Python leaves a module's source unopened if it finds it compiled: __pycache__/x.cpython-311.pyc stands for x.py.
fs::path source_of(const fs::path& file) {
    const std::string name = file.filename().string();
    return file.parent_path().filename() == "__pycache__"
               ? file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py")
               : file;
}

} // namespace

int trap_file_calls() {
    std::vector<sock_filter> code = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (std::size_t left = file_calls.size(); const FileCall& call : file_calls) {
        code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint32_t>(call.number),
                                static_cast<std::uint8_t>(left--), 0));
    }
    code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF));
    const sock_fprog filter{static_cast<unsigned short>(code.size()), code.data()};
    // Letting a call go on came with Linux 5.5 and openat2 with 5.6, so a kernel that knows the second has the first.
    if ((syscall(SYS_openat2, AT_FDCWD, "", nullptr, 0) < 0 && errno == ENOSYS) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
        return -1;
    }
    return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                    SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter));
}

void FileWatch::serve(int listener) {
    seccomp_notif notice{};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
        return;
    }
    const FileCall& call = *std::ranges::find(file_calls, notice.data.nr, &FileCall::number);
    note(path_of(notice, call), flags_of(notice, call), call.action == Action::execute);
    seccomp_notif_resp response{.id = notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void FileWatch::note(const std::string& path, int flags, bool executes) {
    // These mean other files here than there.
    const bool is_personal = path.starts_with("/proc/") || path.starts_with("/dev/fd/") || path.starts_with("/dev/std");
    if (path.empty() || is_personal || (flags & (O_DIRECTORY | O_PATH)) != 0 || touched_.size() == most_files) {
        return;
    }
    const auto [entry, is_new] = touched_.try_emplace(path);
    Touch& touch = entry->second;
    if (is_new) {
        touch.stamp_before = program::stamp_of(path);
    }
    const bool may_write = (flags & O_ACCMODE) != O_RDONLY;
    if (may_write && (flags & O_APPEND) != 0 && (flags & O_TRUNC) == 0) {
        touch.appended = true;
    } else if ((flags & O_ACCMODE) == O_WRONLY || (flags & (O_TRUNC | O_EXCL)) != 0) {
        if (!touch.replaced && room_ > 0 && !touch.stamp_before.empty() && !program::is_dated_as_product(path)) {
            touch.text_before = small_text(path);
            room_ -= std::min(room_, touch.text_before.size());
        }
        touch.replaced = true;
    } else {
        // Fortran and SQLite open their inputs for writing too. Only the file's stamp tells what became of it.
        touch.read = true;
        touch.executed = touch.executed || executes;
    }
}

Accesses FileWatch::accesses(bool with_missing) const {
    Accesses found{.refused = touched_.empty() || touched_.size() == most_files};
    for (const auto& [spelling, touch] : touched_) {
        const std::string stamp = program::stamp_of(spelling);
        if (stamp.empty() && (!with_missing || touch.replaced || !touch.stamp_before.empty())) {
            continue;
        }
        const fs::path path = program::real_path(spelling);
        if (const fs::path source = source_of(path); source != path) {
            if (!program::stamp_of(source).empty()) {
                found.read.insert(source);
            }
        } else if (stamp.empty()) {
            found.missing.insert(path);
        } else if (touch.replaced || touch.appended || stamp != touch.stamp_before) {
            (touch.appended && !touch.replaced ? found.appended : found.written).insert(path);
            if (!touch.text_before.empty()) {
                found.overwritten.emplace(path, touch.text_before);
            }
            if (touch.read) {
                found.read.insert(path);
            }
        } else {
            found.read.insert(path);
        }
        if (touch.executed && !stamp.empty()) {
            found.executed.insert(path);
        }
    }
    // Only now are the spellings of one file brought together.
    for (const std::string& path : found.written) {
        if (found.read.erase(path) != 0) {
            found.read_back.insert(path);
        }
    }
    std::erase_if(found.read, [&](const std::string& path) { return found.appended.contains(path); });
    return found;
}

} // namespace paretune::worker
