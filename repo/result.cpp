#include "repo/result.hpp"

#include "repo/result_json.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace paretune::repo {
namespace {

constexpr std::array<std::string_view, 6> status_names{"ok",      "wrong",  "build_failed", "launch_failed",
                                                       "crashed", "timeout"};
constexpr std::array<std::string_view, 4> stage_names{"search", "second_look", "confirmation", "manual"};
constexpr std::array<std::string_view, 3> origin_names{"local", "imported", "pulled"};

template <typename Enum>
Enum named(const auto& names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw RunError("a result has the unknown label \"{}\"", name);
    }
    return static_cast<Enum>(found - names.begin());
}

} // namespace

std::string_view name_of(Status status) {
    return status_names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Stage stage) {
    return stage_names.at(static_cast<std::size_t>(stage));
}

std::string_view name_of(Origin::Kind kind) {
    return origin_names.at(static_cast<std::size_t>(kind));
}

Origin::Kind origin_named(std::string_view name) {
    return named<Origin::Kind>(origin_names, name);
}

Status status_named(std::string_view name) {
    return named<Status>(status_names, name);
}

Stage stage_named(std::string_view name) {
    return named<Stage>(stage_names, name);
}

Json shareable_record(const Context& context, const Result& result) {
    return {{"program", context.program},
            {"fingerprint", context.fingerprint},
            {"dataset_hash", context.dataset_hash},
            {"sizes", context.sizes},
            {"platform", context.platform},
            {"config", result.config},
            {"status", name_of(result.status)},
            {"samples", result.samples},
            {"metrics", result.metrics},
            {"stage", name_of(result.stage)},
            {"stopped_early", result.stopped_early},
            {"deadline", result.deadline},
            {"verified", result.verified},
            {"reference", result.reference},
            {"trial", result.trial},
            {"baseline", result.baseline},
            {"measured_at", result.measured_at}};
}

std::string result_id(const Context& context, const Result& result) {
    // MessagePack, with sorted keys, has one spelling for each number, whichever library prints it.
    std::string bytes;
    Json::to_msgpack(shareable_record(context, result), bytes);
    return content_hash(bytes);
}

void check_possible(const Result& result) {
    const auto check = [](std::string_view metric, double value) {
        if (!std::isfinite(value) || (metric == "time" && value <= 0)) {
            throw RunError("a result has the impossible {} of {}", metric, value);
        }
    };
    for (const auto& [metric, value] : result.metrics) {
        check(metric, value);
    }
    for (const auto& [metric, values] : result.samples) {
        for (const double value : values) {
            check(metric, value);
        }
    }
    if (result.status == Status::ok && !result.metrics.contains("time")) {
        throw RunError("a successful result has no time");
    }
}

} // namespace paretune::repo
