#include "repo/server/listener.hpp"

#include "repo/server/api.hpp"
#include "repo/server/guards.hpp"
#include "repo/server/sockets.hpp"
#include "support/stopwatch.hpp"

#include <malloc.h>
#include <microhttpd.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <thread>

namespace paretune::server {
namespace {

namespace status = sync::status;
using sync::Refusal;

/// Of all the bodies that are on their way in or out.
constexpr std::size_t most_buffered = 64 << 20;
/// Bytes a second that a client must keep up.
constexpr double least_speed = 5000;
constexpr unsigned most_connections_per_address = 64;

std::string header(MHD_Connection* connection, const char* name) {
    const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value == nullptr ? "" : value;
}

/// Some proxies add a line of their own after those that the client made up.
std::string forwarded_for(MHD_Connection* connection) {
    std::string last;
    const auto note = [](void* found, MHD_ValueKind, const char* name, const char* value) {
        if (strcasecmp(name, "X-Forwarded-For") == 0 && value != nullptr) {
            *static_cast<std::string*>(found) = value;
        }
        return MHD_YES;
    };
    MHD_get_connection_values(connection, MHD_HEADER_KIND, note, &last);
    return last;
}

Request request_on(MHD_Connection* connection, const char* method, const char* path) {
    Request request{
        .method = method,
        .path = path,
        .content_type = header(connection, "Content-Type"),
        .content_encoding = header(connection, "Content-Encoding"),
        .accepts_gzip = header(connection, "Accept-Encoding").find("gzip") != std::string::npos,
        .is_forwarded =
            !(forwarded_for(connection) + header(connection, "Forwarded") + header(connection, "X-Real-IP")).empty()};
    // Only a client that is no browser can leave it out.
    if (std::string host = header(connection, "Host"); !host.empty()) {
        request.host = std::move(host);
    }
    const auto note = [](void* parameters, MHD_ValueKind, const char* name, const char* value) {
        static_cast<web::Parameters*>(parameters)->insert_or_assign(name, value == nullptr ? "" : value);
        return MHD_YES;
    };
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, note, &request.parameters);
    return request;
}

int socket_of(MHD_Connection* connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

std::atomic<double>& deadline_of(MHD_Connection* connection) {
    void* entry = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    return static_cast<Deadlines::Entry*>(entry)->due;
}

Refusal too_large() {
    return {status::too_large, fmt::format("a body may have at most {} bytes", sync::largest_body)};
}

Refusal too_busy() {
    return {status::busy, "the server is busy"};
}

/// One request and its answer.
struct Exchange {
    Api& api;
    std::atomic<double>& deadline;
    Claim under_way;
    Claim buffered;
    Request request;
    std::size_t received = 0;
    /// Once it is set, the body is discarded.
    std::optional<Refusal> refusal;
    bool is_body_unread = false;
    web::Page page;
    /// Of `page.body`, which holds one piece of a download after another.
    std::size_t sent = 0;

    void earn_time(std::size_t bytes) { deadline = deadline + static_cast<double>(bytes) / least_speed; }

    ssize_t download(std::span<char> buffer) {
        if (sent == page.body.size()) {
            std::optional<std::string> piece = api.more_of(page);
            if (!piece || piece->empty()) {
                return piece ? MHD_CONTENT_READER_END_OF_STREAM : MHD_CONTENT_READER_END_WITH_ERROR;
            }
            page.body = std::move(*piece);
            buffered.resize(page.body.size());
            earn_time(page.body.size());
            sent = 0;
        }
        const std::size_t count = page.body.copy(buffer.data(), buffer.size(), sent);
        sent += count;
        return static_cast<ssize_t>(count);
    }
};

} // namespace

class Listener::Daemon {
public:
    explicit Daemon(Settings settings)
        : settings_(std::move(settings)), socket_(listen_on(settings_)), api_(settings_),
          rate_(static_cast<double>(settings_.rate)) {
        // With an arena for each thread, what one large request freed would stay with that thread.
        mallopt(M_ARENA_MAX, 2);
        const bool has_proxy = socket_.is_loopback || !settings_.proxy.empty();
        daemon_ = MHD_start_daemon(
            MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, on_request,
            this, MHD_OPTION_LISTEN_SOCKET, socket_.descriptor, MHD_OPTION_CONNECTION_LIMIT,
            static_cast<unsigned>(std::min<std::size_t>(settings_.connections, 1 << 20)),
            MHD_OPTION_PER_IP_CONNECTION_LIMIT, has_proxy ? 0 : most_connections_per_address,
            MHD_OPTION_CONNECTION_MEMORY_LIMIT, std::size_t{32} << 10, MHD_OPTION_CONNECTION_TIMEOUT,
            static_cast<unsigned>(std::min(std::ceil(settings_.patience), 1e6)), MHD_OPTION_NOTIFY_CONNECTION,
            on_connection, this, MHD_OPTION_NOTIFY_COMPLETED, on_completed, this, MHD_OPTION_END);
        if (daemon_ == nullptr) {
            throw RunError("cannot start serving on {}: {}", socket_.url, std::strerror(errno));
        }
    }

    ~Daemon() {
        MHD_quiesce_daemon(daemon_);
        is_stopping_ = true;
        for (const Stopwatch waited; under_way_ > 0 && waited.seconds() < 5;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        MHD_stop_daemon(daemon_);
        close(socket_.descriptor);
    }

    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;

    const std::string& url() const { return socket_.url; }

    void patrol() {
        deadlines_.enforce(clock_.seconds());
        rate_.sweep(clock_.seconds());
    }

private:
    double fresh_deadline() const { return clock_.seconds() + settings_.patience; }

    std::optional<Refusal> objection(MHD_Connection* connection, const Request& request) {
        const sockaddr* peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
        if (!request.asks_for_health() &&
            !rate_.admits(client_of(*peer, forwarded_for(connection), settings_.proxy), clock_.seconds())) {
            return Refusal(status::too_often, fmt::format("one address may make {} requests a second", settings_.rate));
        }
        if (std::strtoull(header(connection, "Content-Length").c_str(), nullptr, 10) > sync::largest_body) {
            return too_large();
        }
        return buffered_ > most_buffered || is_stopping_ ? too_busy() : api_.objection(request);
    }

    /// Whether to go on. Nothing can be answered in the middle of a body.
    bool receive(Exchange& exchange, std::string_view piece) {
        exchange.received += piece.size();
        if (!exchange.refusal && (exchange.received > sync::largest_body || buffered_ > most_buffered)) {
            exchange.refusal = exchange.received > sync::largest_body ? too_large() : too_busy();
            std::string().swap(exchange.request.body);
        }
        if (!exchange.refusal) {
            exchange.request.body += piece;
            exchange.earn_time(piece.size());
        }
        exchange.buffered.resize(exchange.request.body.size());
        return exchange.received < 64 * sync::largest_body;
    }

    MHD_Result respond(MHD_Connection* connection, Exchange& exchange) {
        exchange.deadline = HUGE_VAL;
        web::Page& page = exchange.page;
        page = exchange.refusal ? error_page(*exchange.refusal) : api_.answer(exchange.request);
        std::string().swap(exchange.request.body);
        // Requests that were waiting their turn got past the first look at this limit.
        if (buffered_ > most_buffered && page.body.size() > 10'000) {
            page = error_page(too_busy());
        }
        exchange.buffered.resize(page.body.size());
        exchange.deadline = fresh_deadline();
        exchange.earn_time(page.body.size());
        const auto read = [](void* state, std::uint64_t, char* buffer, std::size_t size) {
            return static_cast<Exchange*>(state)->download({buffer, size});
        };
        MHD_Response* response =
            page.more ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 1 << 15, read, &exchange, nullptr)
                      : MHD_create_response_from_buffer(page.body.size(), page.body.data(), MHD_RESPMEM_PERSISTENT);
        if (response == nullptr) {
            return MHD_NO;
        }
        MHD_add_response_header(response, "Content-Type", page.content_type.c_str());
        for (const auto& [name, value] : page.headers) {
            MHD_add_response_header(response, name.c_str(), value.c_str());
        }
        const MHD_Result queued = MHD_queue_response(connection, page.status, response);
        MHD_destroy_response(response);
        return queued;
    }

    /// It is called for the headers, for each piece of the body, and once more at the end.
    static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                                 const char* /*version*/, const char* piece, std::size_t* size, void** state) try {
        Daemon& daemon = *static_cast<Daemon*>(self);
        if (*state == nullptr) {
            auto* exchange = new Exchange{daemon.api_, deadline_of(connection), Claim(daemon.under_way_),
                                          Claim(daemon.buffered_), request_on(connection, method, path)};
            *state = exchange;
            exchange->under_way.resize(1);
            exchange->deadline = daemon.fresh_deadline();
            exchange->refusal = daemon.objection(connection, exchange->request);
            exchange->is_body_unread =
                exchange->refusal &&
                !(header(connection, "Content-Length") + header(connection, "Transfer-Encoding")).empty();
            return exchange->is_body_unread ? daemon.respond(connection, *exchange) : MHD_YES;
        }
        Exchange& exchange = *static_cast<Exchange*>(*state);
        if (*size > 0) {
            return daemon.receive(exchange, {piece, std::exchange(*size, 0)}) ? MHD_YES : MHD_NO;
        }
        return daemon.respond(connection, exchange);
    } catch (const std::exception& error) {
        static_cast<Daemon*>(self)->settings_.complain(error.what());
        return MHD_NO;
    }

    static void on_completed(void* self, MHD_Connection* connection, void** state, MHD_RequestTerminationCode how) {
        const std::unique_ptr<Exchange> exchange(static_cast<Exchange*>(std::exchange(*state, nullptr)));
        if (exchange && exchange->is_body_unread && how == MHD_REQUEST_TERMINATED_COMPLETED_OK) {
            drain(socket_of(connection));
        }
        if (exchange && how == MHD_REQUEST_TERMINATED_COMPLETED_OK) {
            exchange->deadline = static_cast<Daemon*>(self)->fresh_deadline();
        }
    }

    static void on_connection(void* self, MHD_Connection* connection, void** entry,
                              MHD_ConnectionNotificationCode what) {
        Daemon& daemon = *static_cast<Daemon*>(self);
        if (what == MHD_CONNECTION_NOTIFY_STARTED) {
            *entry = &daemon.deadlines_.watch(socket_of(connection), daemon.fresh_deadline());
        } else {
            daemon.deadlines_.forget(*static_cast<Deadlines::Entry*>(*entry));
        }
    }

    Settings settings_;
    ListeningSocket socket_;
    Api api_;
    Stopwatch clock_;
    RateLimit rate_;
    Deadlines deadlines_;
    std::atomic<std::size_t> buffered_ = 0;
    std::atomic<std::size_t> under_way_ = 0;
    std::atomic<bool> is_stopping_ = false;
    MHD_Daemon* daemon_ = nullptr;
};

Listener::Listener(Settings settings) : daemon_(std::make_unique<Daemon>(std::move(settings))) {}

Listener::~Listener() = default;

const std::string& Listener::url() const {
    return daemon_->url();
}

void Listener::patrol() {
    daemon_->patrol();
}

} // namespace paretune::server
