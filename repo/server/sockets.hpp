#pragma once

#include "repo/server/settings.hpp"

struct sockaddr;

namespace paretune::server {

struct ListeningSocket {
    int descriptor = -1;
    /// With the port that was chosen for port 0.
    std::string url;
    bool is_loopback = false;
};

/// Throws InputError for an address that is wrong, or public while the access is `local`, and RunError if it is taken.
ListeningSocket listen_on(const Settings& settings);

/// Whom a request counts against: an IPv4 address, or the /64 network of an IPv6 one. Only a trusted proxy is believed
/// about whom it acts for, and only in the last entry of `forwarded_for`, which it wrote itself.
std::string client_of(const sockaddr& peer, std::string_view forwarded_for, const std::string& proxy);

/// Discards what a client is still sending, for a little while. Closing at once would reset the connection, and the
/// client might never read why.
void drain(int socket);

} // namespace paretune::server
