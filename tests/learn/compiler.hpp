#pragma once

#include "tests/harness/fixtures.hpp"

#include <cstdlib>

namespace paretune::testing {

inline constexpr const char* strict_c = "cc -x c -std=c99 -O1 -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror";
inline constexpr const char* strict_cpp = "c++ -x c++ -std=c++11 -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror";

/// What a shell command prints in `folder`. It must succeed.
inline std::string shell(const Folder& folder, const std::string& command) {
    const int status =
        std::system(fmt::format("cd '{}' && ({}) >printed 2>&1", folder.path().string(), command).c_str());
    const std::string printed = read_file(folder.path() / "printed", 1 << 24);
    REQUIRE_MESSAGE(status == 0, command, "\n", printed);
    return printed;
}

/// What `source` prints, which must be the same as C99 and as C++.
inline std::string run_in_both_languages(const Folder& folder, const std::string& source) {
    folder.write("main.c", source);
    const std::string printed = shell(folder, std::string(strict_c) + " main.c -o main && ./main");
    CHECK(shell(folder, std::string(strict_cpp) + " main.c -o main && ./main") == printed);
    return printed;
}

} // namespace paretune::testing
