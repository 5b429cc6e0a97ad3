#include "repo/server/sockets.hpp"

#include "support/error.hpp"
#include "support/stopwatch.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstring>
#include <memory>
#include <optional>

namespace paretune::server {
namespace {

/// IPv4 addresses are mapped into IPv6.
std::optional<in6_addr> parse_address(const std::string& text) {
    in6_addr address{};
    const std::string as_six = text.find(':') == std::string::npos ? "::ffff:" + text : text;
    return inet_pton(AF_INET6, as_six.c_str(), &address) == 1 ? std::optional(address) : std::nullopt;
}

struct Endpoint {
    std::string host;
    std::string port;
};

Endpoint endpoint_of(const sockaddr& address) {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(&address, address.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6), host.data(),
                host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
    const std::string_view with_zone(host.data());
    return {std::string(with_zone.substr(0, with_zone.find('%'))), port.data()};
}

in6_addr address_of(const sockaddr& address) {
    return parse_address(endpoint_of(address).host).value_or(in6addr_any);
}

bool is_loopback(const in6_addr& address) {
    return IN6_IS_ADDR_LOOPBACK(&address) || (IN6_IS_ADDR_V4MAPPED(&address) && address.s6_addr[12] == 127);
}

std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> resolve(const std::string& given) {
    const std::size_t colon = given.rfind(':');
    std::string host = colon == std::string::npos || colon == 0 ? "127.0.0.1" : given.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) {
        host = host.substr(1, host.size() - 2);
    }
    const std::string port = given.substr(colon + 1);
    std::uint16_t number = 0;
    if (const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
        error != std::errc() || *end != '\0') {
        throw InputError("--listen {}: write it as HOST:PORT, such as 127.0.0.1:8737", given);
    }
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); error != 0) {
        throw InputError("--listen {}: {}; name an address of this machine", given, gai_strerror(error));
    }
    return {found, freeaddrinfo};
}

} // namespace

ListeningSocket listen_on(const Settings& settings) {
    if (!settings.proxy.empty() && !parse_address(settings.proxy)) {
        throw InputError("--proxy {}: give the proxy's IP address", settings.proxy);
    }
    const auto place = resolve(settings.address);
    ListeningSocket listening{.is_loopback = is_loopback(address_of(*place->ai_addr))};
    if (!listening.is_loopback && settings.access == Access::local) {
        throw InputError("--listen {}: other machines could reach this address, so choose who may send results: "
                         "--invited for those with an invitation, or --open for anyone",
                         settings.address);
    }
    const int descriptor = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int yes = 1;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (descriptor < 0 || bind(descriptor, place->ai_addr, place->ai_addrlen) != 0 ||
        listen(descriptor, SOMAXCONN) != 0 || getsockname(descriptor, place->ai_addr, &place->ai_addrlen) != 0) {
        const char* reason = std::strerror(errno);
        close(descriptor);
        throw RunError("cannot listen on {}: {}; choose another address with --listen", settings.address, reason);
    }
    const auto [host, port] = endpoint_of(*place->ai_addr);
    listening.descriptor = descriptor;
    listening.url = fmt::format("http://{}:{}", place->ai_family == AF_INET ? host : "[" + host + "]", port);
    return listening;
}

std::string client_of(const sockaddr& peer, std::string_view forwarded_for, const std::string& proxy) {
    in6_addr address = address_of(peer);
    const std::optional<in6_addr> trusted = parse_address(proxy);
    if (is_loopback(address) || (trusted && std::memcmp(&address, &*trusted, sizeof address) == 0)) {
        address =
            parse_address(std::string(forwarded_for.substr(forwarded_for.find_last_of(", ") + 1))).value_or(address);
    }
    return {reinterpret_cast<const char*>(&address), IN6_IS_ADDR_V4MAPPED(&address) ? sizeof address : 8};
}

void drain(int socket) {
    shutdown(socket, SHUT_WR);
    std::array<char, 1 << 16> ignored;
    pollfd readable{socket, POLLIN};
    const Stopwatch clock;
    while (clock.seconds() < 5 && poll(&readable, 1, 1000) > 0 && read(socket, ignored.data(), ignored.size()) > 0) {
    }
}

} // namespace paretune::server
