#pragma once

#include "repo/server/repository.hpp"
#include "repo/web/site.hpp"

#include <semaphore>

namespace paretune::server {

struct Request {
    std::string method;
    std::string path;
    web::Parameters parameters;
    std::string content_type;
    std::string content_encoding;
    bool accepts_gzip = false;
    /// Whether a proxy passed it on.
    bool is_forwarded = false;
    std::string body;
    /// The name by which the client knows the server.
    std::string host = "localhost";

    bool asks_for_health() const { return path == "/health" || path == "/api/v1/health"; }
};

web::Page error_page(const sync::Refusal& refusal);

/// Answers requests from any number of threads, and knows nothing of sockets. Only a few work at a time, which bounds
/// the memory.
class Api {
public:
    explicit Api(const Settings& settings);

    /// Why the request is refused whatever its body may be.
    std::optional<sync::Refusal> objection(const Request& request) const;

    /// Never throws.
    web::Page answer(const Request& request);

    /// The next piece of a download; nothing after a fault.
    std::optional<std::string> more_of(const web::Page& page);

private:
    static constexpr std::ptrdiff_t most_readers = 4;
    class Reading;

    web::Page get(const Request& request, const repo::Store& store) const;
    web::Page post(const Request& request);

    const Settings& settings_;
    /// It closes last, and so folds the write-ahead log into the file.
    repo::Store writer_;
    Repository repository_;
    std::string server_id_;

    std::vector<std::unique_ptr<repo::Store>> idle_readers_;
    std::mutex readers_mutex_;
    std::counting_semaphore<> readers_{most_readers};
    /// One upload is read while another is stored.
    std::counting_semaphore<> uploads_{2};
    std::mutex parsing_;
};

} // namespace paretune::server
