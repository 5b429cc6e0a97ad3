#pragma once

#include "repo/platform.hpp"
#include "support/scalar.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace paretune::repo {

enum class Status { ok, wrong, build_failed, launch_failed, crashed, timeout };

/// Why a measurement was made.
enum class Stage { search, second_look, confirmation, manual };

std::string_view name_of(Status status);
std::string_view name_of(Stage stage);

/// Throw RunError for an unknown name.
Status status_named(std::string_view name);
Stage stage_named(std::string_view name);

/// How results came into a store. It is no part of their shareable record.
struct Origin {
    /// Only local results are reused or pushed.
    enum class Kind { local, imported, pulled };
    Kind kind = Kind::local;
    /// The format that they were imported from, or the public key, in hex, of the contributor who signed them.
    std::string source;
    /// Only a label, and the contributor's own words.
    std::string nickname;

    bool is_local() const { return kind == Kind::local; }
    bool operator==(const Origin& other) const { return kind == other.kind && source == other.source; }
};

std::string_view name_of(Origin::Kind kind);
Origin::Kind origin_named(std::string_view name);

/// All that a result depends on, apart from its configuration.
struct Context {
    std::string program;
    std::string fingerprint;
    /// Only a label: the content is what counts.
    std::string dataset;
    std::string dataset_hash;
    Bindings sizes;
    Platform platform;
    Origin origin;

    bool same_inputs(const Context& other) const { return dataset_hash == other.dataset_hash && sizes == other.sizes; }
    /// Whether results of the two can stand in for each other.
    bool same_as(const Context& other) const {
        return fingerprint == other.fingerprint && same_inputs(other) && platform == other.platform &&
               origin == other.origin;
    }
};

/// What each run gave, in order, by metric.
using Samples = std::map<std::string, std::vector<double>, std::less<>>;

/// One measurement of one configuration in one context. Never changed once stored.
struct Result {
    /// A hash of the context and of the other members, but for `reason`. Set by the store.
    std::string id;
    Bindings config;
    Status status = Status::ok;
    /// It may quote source text and paths, so it is no part of the shareable record.
    std::string reason;
    Samples samples;
    Metrics metrics;
    Stage stage = Stage::search;
    /// Given fewer runs than a contender, or abandoned in mid-run if the status is `timeout`.
    bool stopped_early = false;
    /// For `timeout`: the seconds that it was allowed.
    double deadline = 0;
    /// Whether its output was compared with anything.
    bool verified = false;
    /// A hash of the configuration that gave the expected output; empty if the program itself says what is right.
    std::string reference;
    /// Shared by results that were measured in the same rotated rounds.
    std::string trial;
    /// Whether it was the default in that trial.
    bool baseline = false;
    /// Microseconds since 1970.
    std::int64_t measured_at = 0;

    bool is_cut_short() const { return status == Status::timeout && stopped_early; }
};

/// The results of one context, oldest first.
struct History {
    Context context;
    std::vector<Result> results;
};

std::string result_id(const Context& context, const Result& result);

/// Throws RunError for what no measurement can give, such as a time that is not a positive number.
void check_possible(const Result& result);

} // namespace paretune::repo
