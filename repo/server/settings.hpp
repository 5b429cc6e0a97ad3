#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace paretune::server {

/// Who may contribute. Everyone who can reach a server may read it.
enum class Access {
    /// Whoever is on this machine, but not what a proxy passes on.
    local,
    invited,
    open
};

struct Settings {
    std::filesystem::path store;
    /// HOST:PORT.
    std::string address = "127.0.0.1:8737";
    Access access = Access::local;
    /// Requests a second from one address. Ten seconds' worth may come at once.
    std::size_t rate = 100;
    std::size_t connections = 200;
    /// Seconds that a client has for a request or an answer, besides the time that its size earns it.
    double patience = 30;
    /// A proxy on another machine whose X-Forwarded-For is believed, as that of one on loopback always is.
    std::string proxy;
    /// Told of faults that are the server's own, from any thread.
    std::function<void(std::string_view)> complain;
};

} // namespace paretune::server
