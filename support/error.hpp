#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace paretune {

/// The user's files or options are at fault (exit status 2). The message names the file, the place and the remedy.
class InputError : public std::runtime_error {
public:
    template <typename... Args>
    explicit InputError(fmt::format_string<Args...> message, Args&&... args)
        : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

/// The surroundings are at fault: no driver, a full disk (exit status 1).
class RunError : public std::runtime_error {
public:
    template <typename... Args>
    explicit RunError(fmt::format_string<Args...> message, Args&&... args)
        : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

} // namespace paretune
