#pragma once

#include "repo/server/settings.hpp"

#include <memory>

namespace paretune::server {

/// A running server, with a thread for each connection. When it goes, requests under way get a few seconds to finish.
class Listener {
public:
    /// Throws InputError or RunError.
    explicit Listener(Settings settings);
    ~Listener();

    const std::string& url() const;

    /// Call it several times a second: it cuts off slow clients.
    void patrol();

private:
    class Daemon;
    std::unique_ptr<Daemon> daemon_;
};

} // namespace paretune::server
