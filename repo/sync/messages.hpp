#pragma once

#include "repo/rows.hpp"

// What clients and servers say to each other. meta/openapi.json describes the same for other programs.

namespace paretune::sync {

/// Bytes of one request, as sent and once inflated.
constexpr std::size_t largest_body = 4 << 20;
constexpr std::size_t largest_request = 8 << 20;
/// An upload or a page of changes is closed once its text has passed this.
constexpr std::size_t usual_size = 4 << 20;
constexpr std::size_t largest_result = 256 << 10;
constexpr std::size_t deepest_nesting = 16;
/// In one upload or page of changes.
constexpr std::size_t most_batches = 1000;
/// In one batch or retraction.
constexpr std::size_t most_ids = 10'000;

constexpr std::size_t id_digits = 32;
constexpr std::size_t key_digits = 64;
constexpr std::size_t signature_digits = 128;

/// Why one result cannot be accepted.
struct Flaw {
    std::string id;
    std::string reason;
};

/// A message that is not accepted, with the HTTP status that says why.
class Refusal : public std::runtime_error {
public:
    Refusal(int http_status, const std::string& message, std::vector<Flaw> flawed = {})
        : std::runtime_error(message), status(http_status), flaws(std::move(flawed)) {}

    int status;
    std::vector<Flaw> flaws;
};

namespace status {
constexpr int malformed = 400;
constexpr int forbidden = 403;
constexpr int not_found = 404;
constexpr int wrong_method = 405;
/// The server's history no longer holds the client's mark.
constexpr int restored = 409;
constexpr int too_large = 413;
constexpr int wrong_type = 415;
constexpr int impossible = 422;
constexpr int too_often = 429;
constexpr int broken = 500;
constexpr int busy = 503;
} // namespace status

/// Results of one context under one signature. That covers their ids, which are hashes of all the rest, so it still
/// holds when a server passes on only some of them and names the others in `omitted`.
struct Batch {
    std::string contributor;
    repo::Context context;
    std::vector<repo::ResultRow> rows;
    std::vector<std::string> omitted;
    std::string signature;
};

/// Withdraws these results for good, so that replaying it changes nothing. It is valid on one server only.
struct Retraction {
    std::string server;
    std::string contributor;
    std::vector<std::string> ids;
    std::string signature;
};

/// A contributor's nickname on one server. Only a higher revision replaces it.
struct Profile {
    std::string server;
    std::string contributor;
    std::string nickname;
    std::int64_t revision = 0;
    std::string signature;
};

struct Ban {
    std::string contributor;
};

/// Those of the rows and the omitted ones, sorted and run together.
std::string signed_ids(const Batch& batch);

std::string signed_text(const Batch& batch);
std::string signed_text(const Retraction& retraction);
std::string signed_text(const Profile& profile);

/// The reason for a failure is left out.
void append_json(std::string& out, const repo::ResultRow& row);
void append_json(std::string& out, const Batch& batch);
std::string to_json(const Retraction& retraction);
std::string to_json(const Profile& profile);

/// About as many bytes as its JSON has.
std::size_t size_of(const repo::ResultRow& row);

std::string upload_json(const std::vector<Batch>& batches);
std::string introduction_json(const Profile& profile, const std::string& invitation);

} // namespace paretune::sync
