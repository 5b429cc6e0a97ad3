#pragma once

#include "repo/store.hpp"

#include <functional>

// The pages of a shared repository, and the read-only endpoints behind them. It knows nothing of sockets.

namespace paretune::web {

/// A request's query parameters, decoded.
using Parameters = std::map<std::string, std::string, std::less<>>;

struct Page {
    int status = 200;
    std::string content_type;
    std::vector<std::pair<std::string, std::string>> headers;
    std::string body;
    /// Set for a download. Each call gives the next piece after `body`, and an empty one ends it. Nothing stays open
    /// between calls, so any connection to the same store will do.
    std::function<std::string(const repo::Store&)> more;
};

/// The answer to a GET of this decoded path, or nothing if the path is not ours. A bad request gets a page with a 4xx
/// status and {"error": text}. Threads may call it side by side, each with a Store of its own. Throws RunError if the
/// store cannot be read.
std::optional<Page> respond(const repo::Store& store, std::string_view path, const Parameters& parameters);

} // namespace paretune::web
