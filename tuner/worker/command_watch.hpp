#pragma once

#include "tuner/worker/command.hpp"

namespace paretune::worker {

/// Makes the calling thread, and all that it starts, wait at each opening of a file until a FileWatch has seen it.
/// Returns the descriptor to listen on, or -1 if the kernel refuses. Unlike a preloaded library this sees static
/// programs, and unlike ptrace it works under debuggers and sanitizers.
int trap_file_calls();

class FileWatch {
public:
    /// Call when `listener` is readable: notes one call, and lets it go on.
    void serve(int listener);

    /// Call when all have ended.
    Accesses accesses(bool with_missing) const;

private:
    struct Touch {
        std::string stamp_before;
        bool read = false;
        bool executed = false;
        bool replaced = false;
        bool appended = false;
    };

    void note(const std::string& path, int flags, bool executes);

    std::map<std::string, Touch> touched_;
};

} // namespace paretune::worker
