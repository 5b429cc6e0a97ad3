#pragma once

#include "support/error.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <string>

namespace paretune::testing {

/// The message of the RunError that `action` throws, or "worked".
std::string run_failure(const auto& action) {
    try {
        action();
    } catch (const RunError& error) {
        return error.what();
    }
    return "worked";
}

/// The same for a user whom file permissions bind, which root is not.
std::string unprivileged_failure(const auto& action) {
    const uid_t self = geteuid();
    REQUIRE(seteuid(self == 0 ? 65534 : self) == 0);
    std::string message = run_failure(action);
    REQUIRE(seteuid(self) == 0);
    return message;
}

} // namespace paretune::testing
