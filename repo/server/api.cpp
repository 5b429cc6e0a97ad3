#include "repo/server/api.hpp"

#include "repo/server/log.hpp"
#include "repo/sync/address.hpp"
#include "support/files.hpp"
#include "support/gzip.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace paretune::server {
namespace {

namespace status = sync::status;
using sync::Refusal;

constexpr std::string_view uploads_path = "/api/v1/uploads";
constexpr std::string_view retractions_path = "/api/v1/retractions";
constexpr std::array posted_paths{uploads_path, retractions_path, std::string_view("/api/v1/profiles")};

/// Holds one of a semaphore's places, or sends the client away for a while before it would lose patience.
class Place {
public:
    explicit Place(std::counting_semaphore<>& places) : places_(places) {
        if (!places.try_acquire_for(std::chrono::seconds(15))) {
            throw Refusal(status::busy, "the server is busy");
        }
    }
    ~Place() { places_.release(); }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

private:
    std::counting_semaphore<>& places_;
};

web::Page json_page(std::string json) {
    return {.content_type = "application/json",
            .headers = {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}},
            .body = std::move(json)};
}

std::string parameter(const Request& request, std::string_view name) {
    const auto found = request.parameters.find(name);
    return found == request.parameters.end() ? "" : found->second;
}

std::int64_t position_after(const Request& request) {
    const std::string text = parameter(request, "after");
    std::int64_t position = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
    if (!text.empty() && (error != std::errc() || end != text.data() + text.size() || position < 0)) {
        throw Refusal(status::malformed, "\"after\" must be a position in the log, from 0 up");
    }
    return position;
}

void check_mark(const Request& request, const repo::Store& store) {
    if (const std::string mark = parameter(request, "mark"); !mark.empty() && !Log(store).knows(mark)) {
        throw Refusal(status::restored, "the log does not hold this mark: the server was restored from a backup");
    }
}

std::string inflated(const Request& request) {
    try {
        if (request.content_encoding != "gzip") {
            return request.body;
        }
        if (std::optional<std::string> json = gunzip(request.body, sync::largest_request)) {
            return std::move(*json);
        }
    } catch (const InputError& error) {
        throw Refusal(status::malformed, error.what());
    }
    throw Refusal(status::too_large, fmt::format("a body may inflate to at most {} bytes", sync::largest_request));
}

void compress(web::Page& page, const Request& request) {
    if (page.body.size() > 1000 && !page.more) {
        page.headers.emplace_back("Vary", "Accept-Encoding");
        if (request.accepts_gzip) {
            page.body = gzip(page.body);
            page.body.shrink_to_fit();
            page.headers.emplace_back("Content-Encoding", "gzip");
        }
    }
}

} // namespace

/// Borrows one of the connections for reading.
class Api::Reading {
public:
    explicit Reading(Api& api) : api_(api), place_(api.readers_) {
        const std::scoped_lock lock(api.readers_mutex_);
        store_ = std::move(api.idle_readers_.back());
        api.idle_readers_.pop_back();
    }
    ~Reading() {
        const std::scoped_lock lock(api_.readers_mutex_);
        api_.idle_readers_.push_back(std::move(store_));
    }
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;

    const repo::Store& store() const { return *store_; }

private:
    Api& api_;
    Place place_;
    std::unique_ptr<repo::Store> store_;
};

web::Page error_page(const Refusal& refusal) {
    web::Page page = json_page(to_json(refusal));
    page.status = refusal.status;
    if (refusal.status == status::too_often || refusal.status == status::busy) {
        page.headers.emplace_back("Retry-After", "1");
    }
    return page;
}

Api::Api(const Settings& settings)
    : settings_(settings), writer_(settings.store, repo::Store::Access::write), repository_(writer_, settings.access),
      server_id_(Log(writer_).server_id()) {
    while (idle_readers_.size() < most_readers) {
        idle_readers_.push_back(std::make_unique<repo::Store>(settings.store, repo::Store::Access::read));
        idle_readers_.back()->database().exec("PRAGMA cache_size = -12000");
    }
}

std::optional<Refusal> Api::objection(const Request& request) const {
    const bool takes_posts = std::ranges::count(posted_paths, request.path) > 0;
    if (takes_posts ? request.method != "POST" : request.method != "GET" && request.method != "HEAD") {
        return Refusal(status::wrong_method,
                       fmt::format("this path takes only {}; see /api/v1/openapi.json", takes_posts ? "POST" : "GET"));
    }
    // A web page can make its own name point at this machine, but not hide that name.
    if (settings_.access == Access::local && (request.is_forwarded || !sync::names_loopback(request.host))) {
        return Refusal(status::forbidden, "this server answers only as localhost, and not through a proxy, until its "
                                          "operator has chosen between --invited and --open");
    }
    if (!takes_posts) {
        return std::nullopt;
    }
    // Another site's page cannot make a browser send this type.
    if (!request.content_type.starts_with("application/json") ||
        (!request.content_encoding.empty() && request.content_encoding != "gzip")) {
        return Refusal(status::wrong_type, "a body must have the type application/json, and be plain or gzipped");
    }
    return std::nullopt;
}

web::Page Api::get(const Request& request, const repo::Store& store) const {
    check_mark(request, store);
    if (request.asks_for_health()) {
        return json_page(fmt::format(R"({{"status":"ok","mark":"{}"}})", Log(store).mark()));
    }
    if (request.path == "/api/v1/server") {
        return json_page(to_json(greeting(store, settings_.access, parameter(request, "contributor"))));
    }
    if (request.path == "/api/v1/changes") {
        return json_page(Log(store).changes(position_after(request), parameter(request, "program")));
    }
    if (request.path == "/api/v1/contributions") {
        if (parameter(request, "contributor").size() != sync::key_digits) {
            throw Refusal(status::malformed, "name a contributor with ?contributor=KEY, in full");
        }
        return json_page(to_json(Log(store).contributions(parameter(request, "contributor"), position_after(request),
                                                          parameter(request, "program"))));
    }
    if (request.path == "/api/v1/openapi.json") {
        return json_page(read_file(share_folder() / "meta/openapi.json", 1 << 20));
    }
    if (std::optional<web::Page> page = web::respond(store, request.path, request.parameters)) {
        return std::move(*page);
    }
    throw Refusal(status::not_found, "there is no such path; see /api/v1/openapi.json");
}

web::Page Api::post(const Request& request) {
    check_mark(request, Reading(*this).store());
    const Place place(uploads_);
    const auto read = [&](const auto& reader) {
        const std::scoped_lock lock(parsing_);
        return reader(inflated(request));
    };
    if (request.path == uploads_path) {
        return json_page(to_json(repository_.upload(read(sync::read_upload))));
    }
    if (request.path == retractions_path) {
        return json_page(to_json(
            repository_.retract(read([&](const auto& json) { return sync::read_retraction(json, server_id_); }))));
    }
    return json_page(to_json(
        repository_.introduce(read([&](const auto& json) { return sync::read_introduction(json, server_id_); }))));
}

web::Page Api::answer(const Request& request) {
    try {
        if (request.method == "POST") {
            return post(request);
        }
        const Reading reading(*this);
        web::Page page = get(request, reading.store());
        compress(page, request);
        return page;
    } catch (const Refusal& refusal) {
        return error_page(refusal);
    } catch (const std::exception& error) {
        // The message may name a path of the server's.
        settings_.complain(fmt::format("{} {:.100}: {}", request.method, request.path, error.what()));
        return error_page({status::broken, "the server has a fault, which it has told its operator"});
    }
}

std::optional<std::string> Api::more_of(const web::Page& page) {
    try {
        return page.more(Reading(*this).store());
    } catch (const std::exception& error) {
        settings_.complain(fmt::format("a download was cut off: {}", error.what()));
        return std::nullopt;
    }
}

} // namespace paretune::server
