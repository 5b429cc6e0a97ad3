#include "repo/result.hpp"

#include "repo/bad_result.hpp"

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
        throw BadResult("a result has the unknown label \"{}\"", name);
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

void check_possible(const Result& result) {
    const auto check = [](std::string_view metric, double value) {
        if (!std::isfinite(value) || (metric == "time" && value <= 0)) {
            throw BadResult("a result has the impossible {} of {}", metric, value);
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
        throw BadResult("a successful result has no time");
    }
}

} // namespace paretune::repo
