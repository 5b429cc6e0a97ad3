#pragma once

#include "repo/result.hpp"

namespace paretune::repo {

/// Whose results these are, for people: "own", "imported from t4", or a nickname with the start of its key.
inline std::string origin_text(const Origin& origin) {
    if (origin.kind == Origin::Kind::pulled) {
        return "pulled from " + (origin.nickname.empty() ? "anonymous" : origin.nickname) + " (" +
               origin.source.substr(0, 8) + ")";
    }
    return origin.is_local() ? "own" : "imported from " + origin.source;
}

} // namespace paretune::repo
