#include "tuner/measure/printed.hpp"

#include "support/error.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

namespace paretune::measure {

Printed::Printed() : file_(memfd_create("printed", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
    constexpr off_t most_bytes = 1 << 16;
    if (file_ < 0 || ftruncate(file_, most_bytes) != 0 || fcntl(file_, F_ADD_SEALS, F_SEAL_GROW) != 0) {
        throw RunError("cannot start a worker: {}", std::strerror(errno));
    }
}

Printed::~Printed() {
    close(file_);
}

void Printed::forget() const {
    lseek(file_, 0, SEEK_SET);
}

std::string Printed::text() const {
    std::string text(lseek(file_, 0, SEEK_CUR), '\0');
    text.resize(std::max<ssize_t>(pread(file_, text.data(), text.size(), 0), 0));
    return text.erase(text.find_last_not_of("\r\n") + 1);
}

std::string Printed::last_line() const {
    const std::string all = text();
    return all.substr(all.rfind('\n') + 1, 400);
}

std::string ending_text(std::string_view who, int status) {
    return WIFSIGNALED(status)
               ? fmt::format("killed by SIG{} ({})", sigabbrev_np(WTERMSIG(status)), sigdescr_np(WTERMSIG(status)))
               : fmt::format("{} exited with status {}", who, WEXITSTATUS(status));
}

} // namespace paretune::measure
