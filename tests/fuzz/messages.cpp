// The targets whose input another process sends.

#include "repo/result_json.hpp"
#include "repo/server/api.hpp"
#include "support/files.hpp"
#include "tests/fuzz/targets.hpp"
#include "tuner/worker/stream.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

/// The fuzzer's link puts this in place of libsodium's check, so that changed messages get past their signatures.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __wrap_crypto_sign_verify_detached(const unsigned char* signature, const unsigned char* /*text*/,
                                                  unsigned long long /*bytes*/, const unsigned char* /*key*/) {
    return *signature == 0 ? -1 : 0;
}

namespace paretune::fuzz {
namespace {

std::string id_of(const Json& context, const Json& result) {
    return repo::result_id({.program = context.at("program"),
                            .fingerprint = context.at("fingerprint"),
                            .dataset_hash = context.at("dataset_hash"),
                            .sizes = context.at("sizes").get<Bindings>(),
                            .platform = context.at("platform")},
                           {.config = result.at("config").get<Bindings>(),
                            .status = repo::status_named(result.at("status").get<std::string>()),
                            .samples = result.at("samples").get<repo::Samples>(),
                            .metrics = result.at("metrics").get<Metrics>(),
                            .stage = repo::stage_named(result.at("stage").get<std::string>()),
                            .stopped_early = result.at("stopped_early"),
                            .deadline = result.at("deadline"),
                            .verified = result.at("verified"),
                            .reference = result.at("reference"),
                            .trial = result.at("trial"),
                            .baseline = result.at("baseline"),
                            .measured_at = result.at("measured_at")});
}

/// Gives an upload's results the ids that their changed content needs, as far as it can be read.
std::string with_true_ids(std::string body) {
    may_refuse<std::exception>([&] {
        const Json upload = Json::parse(body);
        for (const Json& batch : upload.at("batches")) {
            for (const Json& result : batch.at("results")) {
                const std::string stated = result.at("id");
                body.replace(body.find(stated), stated.size(), id_of(batch.at("context"), result));
            }
        }
    });
    return body;
}

/// The first line is a path with NAME=VALUE words, and anything after it a body to post.
server::Request request_in(std::string_view text, const std::string& server_id) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    server::Request request{.content_type = "application/json",
                            .body = with_true_ids(std::string(text.substr(std::min(end + 1, text.size()))))};
    if (const std::size_t at = request.body.find("SERVER"); at != std::string::npos) {
        request.body.replace(at, 6, server_id);
    }
    request.method = request.body.empty() ? "GET" : "POST";
    request.content_encoding = request.body.starts_with('\x1f') ? "gzip" : "";
    std::istringstream words{std::string(text.substr(0, end))};
    words >> request.path;
    for (std::string word; words >> word;) {
        request.parameters.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    }
    return request;
}

struct Server {
    ScratchFolder folder;
    server::Settings settings{.store = folder.path() / "server.db", .complain = [](std::string_view fault) {
                                  fmt::print(stderr, "{}\n", fault);
                                  std::abort();
                              }};
    server::Api api{settings};
    std::string id = sync::read_greeting(api.answer({"GET", "/api/v1/server"}).body).server;
    int changes = 0;

    void ask(const server::Request& request) {
        if (api.objection(request)) {
            return;
        }
        const web::Page page = api.answer(request);
        std::string body = page.body;
        for (std::string piece; page.more && !(piece = api.more_of(page).value()).empty();) {
            body += piece;
        }
        if (page.content_type.starts_with("application/json") && !Json::accept(body)) {
            settings.complain("the answer is not JSON: " + body);
        }
        changes += request.method == "POST" && page.status < sync::status::malformed ? 1 : 0;
    }
};

} // namespace

void try_stream(std::string_view bytes) {
    const int stream = memfd_create("stream", MFD_CLOEXEC);
    if (pwrite(stream, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
        std::abort();
    }
    while (worker::receive_message(stream)) {
    }
    close(stream);
}

void try_requests(std::string_view requests) {
    // Later queries meet what earlier inputs uploaded. A fresh store for each input would take most of the time.
    constexpr int most_changes = 40;
    static std::optional<Server> server;
    if (!server || server->changes > most_changes) {
        server.emplace();
    }
    for (const std::string_view text : parts_of(requests)) {
        const server::Request request = request_in(text, server->id);
        if (request.path == "pulled") {
            may_refuse<sync::Refusal>([&] { sync::read_changes(request.body, server->id, std::int64_t{1} << 60); });
        } else {
            server->ask(request);
        }
    }
}

} // namespace paretune::fuzz
