#include "repo/sync/address.hpp"

#include "support/error.hpp"

#include <curl/curl.h>
#include <strings.h>

#include <memory>

namespace paretune::sync {
namespace {

std::string normal_url(const std::string& given, bool with_password) {
    const bool has_scheme = given.find("://") != std::string::npos;
    const std::string text = (has_scheme ? "" : names_loopback(given) ? "http://" : "https://") + given;
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
    char* written = nullptr;
    if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK) {
        curl_url_set(url.get(), CURLUPART_QUERY, nullptr, 0);
        curl_url_set(url.get(), CURLUPART_FRAGMENT, nullptr, 0);
        if (!with_password) {
            curl_url_set(url.get(), CURLUPART_USER, nullptr, 0);
            curl_url_set(url.get(), CURLUPART_PASSWORD, nullptr, 0);
        }
        curl_url_get(url.get(), CURLUPART_URL, &written, CURLU_NO_DEFAULT_PORT);
    }
    std::string plain = written == nullptr ? "" : written;
    curl_free(written);
    if (!plain.starts_with("http://") && !plain.starts_with("https://")) {
        throw InputError("--server {}: write the address as https://HOST or http://HOST:PORT", given);
    }
    return plain.erase(plain.find_last_not_of('/') + 1);
}

} // namespace

bool names_loopback(std::string_view place) {
    const std::string host(place.substr(0, place.find_first_of(":/")));
    return place.starts_with("[::1]") || strcasecmp(host.c_str(), "localhost") == 0 ||
           (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

std::string full_url(const std::string& given) {
    return normal_url(given, true);
}

std::string plain_url(const std::string& given) {
    return normal_url(given, false);
}

} // namespace paretune::sync
