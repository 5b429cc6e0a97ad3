#pragma once

#include "tuner/worker/command.hpp"

namespace paretune::worker {

/// Makes the calling thread, and all that it starts, wait at each opening of a file until a FileWatch has seen it.
/// Returns the descriptor to listen on, or -1 if the kernel refuses. Unlike a preloaded library this sees static
/// programs, and unlike ptrace it works under debuggers and sanitizers.
int trap_file_calls();

class FileWatch {
public:
    explicit FileWatch(bool keeps_overwritten) : room_(keeps_overwritten ? 64 << 20 : 0) {}

    /// Call when `listener` is readable: notes one call, and lets it go on.
    void serve(int listener);

    /// Call when all have ended.
    Accesses accesses(bool with_missing) const;

private:
    struct Touch {
        std::string stamp_before;
        std::string text_before;
        bool read = false;
        bool executed = false;
        bool replaced = false;
        bool appended = false;
    };

    void note(const std::string& path, int flags, bool executes);

    std::map<std::string, Touch> touched_;
    /// The bytes of overwritten text that may still be kept.
    std::size_t room_;
};

} // namespace paretune::worker
