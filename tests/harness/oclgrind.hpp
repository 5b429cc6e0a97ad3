#pragma once

#include <cstdlib>

namespace paretune::testing {

inline bool has_oclgrind() {
    return std::system("command -v oclgrind >/dev/null") == 0;
}

} // namespace paretune::testing
