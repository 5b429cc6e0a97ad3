#pragma once

#include "repo/sync/client.hpp"

namespace paretune::sync {

/// Requests to a server's API, tried again after a fault that may pass. Every request of the API is safe to repeat.
/// They return the answer's body, throw Refusal for a 4xx status, and RunError once they give up.
class Connection {
public:
    /// Those with an empty value are left out.
    using Query = std::vector<std::pair<std::string_view, std::string>>;

    explicit Connection(const ServerSettings& settings);
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    std::string get(std::string_view endpoint, const Query& query);
    std::string post(std::string_view endpoint, const Query& query, const std::string& gzipped);

private:
    std::string perform(std::string_view endpoint, const Query& query);

    const ServerSettings& settings_;
    struct Handles;
    std::unique_ptr<Handles> handles_;
};

} // namespace paretune::sync
