#include "repo/sync/connection.hpp"

#include "repo/sync/address.hpp"
#include "repo/sync/replies.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <thread>

namespace paretune::sync {
namespace {

/// A page of changes may end with the largest batch.
constexpr std::size_t largest_reply = 2 * largest_request;
constexpr int most_tries = 5;
/// Seconds, over one request.
constexpr double longest_wait_when_asked = 300;

using Text = std::unique_ptr<char, decltype(&curl_free)>;

std::size_t collect(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
    std::string& body = *static_cast<std::string*>(target);
    body.append(bytes, count);
    return body.size() <= largest_reply ? count : 0;
}

bool may_pass(CURLcode code) {
    constexpr std::array faults{
        CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT,   CURLE_OPERATION_TIMEDOUT,  CURLE_SEND_ERROR,
        CURLE_RECV_ERROR,           CURLE_GOT_NOTHING,       CURLE_PARTIAL_FILE,        CURLE_HTTP2,
        CURLE_HTTP2_STREAM,         CURLE_SSL_CONNECT_ERROR, CURLE_BAD_CONTENT_ENCODING};
    return std::ranges::count(faults, code) > 0;
}

} // namespace

struct Connection::Handles {
    std::string base;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> upload_headers{
        curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Content-Encoding: gzip"),
        curl_slist_free_all};
    std::array<char, CURL_ERROR_SIZE> error{};

    void set(CURLoption option, auto value) const { curl_easy_setopt(easy.get(), option, value); }

    template <typename T>
    T info(CURLINFO what) const {
        T value{};
        curl_easy_getinfo(easy.get(), what, &value);
        return value;
    }

    /// What went wrong with a request that may be tried again. Throws for any other fault.
    std::string fault(CURLcode code, const std::string& body, const std::string& url) const {
        const auto http_status = static_cast<int>(info<long>(CURLINFO_RESPONSE_CODE));
        const char* message = error[0] != '\0' ? error.data() : curl_easy_strerror(code);
        if (code == CURLE_WRITE_ERROR) {
            throw RunError("{}: its answer is over the limit of {} bytes", url, largest_reply);
        }
        if (code == CURLE_PEER_FAILED_VERIFICATION) {
            throw RunError("{}: {}; if it has a private certificate, name that with --ca-file", url, message);
        }
        const bool proxy_refuses = info<long>(CURLINFO_HTTP_CONNECTCODE) / 100 == 4;
        if (code != CURLE_OK && (!may_pass(code) || proxy_refuses)) {
            throw RunError("{}: {}", url, message);
        }
        if (code != CURLE_OK) {
            return message;
        }
        if (const char* target = info<char*>(CURLINFO_REDIRECT_URL)) {
            const std::string_view address(target);
            throw RunError("{}: it redirects to {:.200}; if you trust that address, name it with --server", url,
                           address.substr(0, address.find("/api/v1/")));
        }
        if (http_status < 500 && http_status != 408 && http_status != 429) {
            throw read_refusal(http_status, body);
        }
        return read_refusal(http_status, body).what();
    }
};

Connection::Connection(const ServerSettings& settings)
    : settings_(settings), handles_(std::make_unique<Handles>(Handles{full_url(settings.url)})) {
    const auto seconds = static_cast<long>(std::ceil(std::min(settings.timeout, 1e6)));
    handles_->set(CURLOPT_ERRORBUFFER, handles_->error.data());
    handles_->set(CURLOPT_WRITEFUNCTION, collect);
    handles_->set(CURLOPT_USERAGENT, "paretune");
    handles_->set(CURLOPT_ACCEPT_ENCODING, "gzip");
    handles_->set(CURLOPT_NOSIGNAL, 1L);
    handles_->set(CURLOPT_CONNECTTIMEOUT, seconds);
    handles_->set(CURLOPT_LOW_SPEED_TIME, seconds);
    handles_->set(CURLOPT_LOW_SPEED_LIMIT, 1000L);
    // A proxy's localhost is another machine.
    if (const std::string url = plain_url(settings.url); names_loopback(url.substr(url.find("://") + 3))) {
        handles_->set(CURLOPT_PROXY, "");
    }
    if (!settings.ca_file.empty()) {
        if (std::error_code error; !std::filesystem::is_regular_file(settings.ca_file, error)) {
            throw InputError("--ca-file {}: there is no such file; name one with PEM certificates", settings.ca_file);
        }
        handles_->set(CURLOPT_CAINFO, settings.ca_file.c_str());
        handles_->set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
}

Connection::~Connection() = default;

std::string Connection::get(std::string_view endpoint, const Query& query) {
    handles_->set(CURLOPT_HTTPGET, 1L);
    handles_->set(CURLOPT_HTTPHEADER, static_cast<curl_slist*>(nullptr));
    return perform(endpoint, query);
}

std::string Connection::post(std::string_view endpoint, const Query& query, const std::string& gzipped) {
    handles_->set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(gzipped.size()));
    handles_->set(CURLOPT_POSTFIELDS, gzipped.data());
    handles_->set(CURLOPT_HTTPHEADER, handles_->upload_headers.get());
    return perform(endpoint, query);
}

std::string Connection::perform(std::string_view endpoint, const Query& query) {
    std::string address = fmt::format("{}/api/v1/{}", handles_->base, endpoint);
    char separator = '?';
    for (const auto& [name, value] : query) {
        if (!value.empty()) {
            const Text escaped(curl_easy_escape(handles_->easy.get(), value.c_str(), 0), curl_free);
            address += fmt::format("{}{}={}", std::exchange(separator, '&'), name, escaped.get());
        }
    }
    handles_->set(CURLOPT_URL, address.c_str());
    double waited_when_asked = 0;
    for (int tries = 0;;) {
        std::string body;
        handles_->set(CURLOPT_WRITEDATA, &body);
        const CURLcode code = curl_easy_perform(handles_->easy.get());
        if (code == CURLE_OK && handles_->info<long>(CURLINFO_RESPONSE_CODE) == 200) {
            return body;
        }
        const std::string url = plain_url(settings_.url);
        const std::string fault = handles_->fault(code, body, url);
        // A server that asks for patience is alive. One that says nothing has had its time already.
        const auto asked = static_cast<double>(handles_->info<curl_off_t>(CURLINFO_RETRY_AFTER));
        const bool is_asked = code == CURLE_OK && asked > 0;
        waited_when_asked += is_asked ? asked : 0;
        tries += is_asked ? 0 : code == CURLE_OPERATION_TIMEDOUT ? 3 : 1;
        if (tries >= most_tries || waited_when_asked > longest_wait_when_asked) {
            throw RunError("{}: {}; check the address and the network, and the same command resumes", url, fault);
        }
        // Clients that failed together should not come back together.
        std::random_device entropy;
        const double pause =
            (is_asked ? asked : std::ldexp(0.1, tries)) * std::uniform_real_distribution(1.0, 1.5)(entropy);
        settings_.progress(fmt::format("{}; trying again in {:.1f} s", fault, pause));
        std::this_thread::sleep_for(std::chrono::duration<double>(pause));
    }
}

} // namespace paretune::sync
