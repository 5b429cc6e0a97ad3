#include "repo/standing.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

namespace paretune::repo {
namespace {

bool judges_output(const Result& result) {
    return !result.reference.empty() && (result.status == Status::ok || result.status == Status::wrong);
}

std::set<std::string_view> agreeing_references(std::span<const Result> history) {
    std::set<std::string_view> references;
    std::string_view latest;
    for (const Result& result : history | std::views::filter(judges_output)) {
        references.insert(latest = result.reference);
    }
    if (references.size() <= 1) {
        return references;
    }
    std::map<Bindings, std::set<std::string_view>> matched;
    for (const Result& result : history | std::views::filter(judges_output)) {
        if (result.status == Status::ok) {
            matched[result.config].insert(result.reference);
        }
    }
    std::set<std::string_view> agreeing{latest};
    for (std::size_t known = 0; known != agreeing.size();) {
        known = agreeing.size();
        for (const auto& linked : matched | std::views::values) {
            if (std::ranges::any_of(linked, [&](std::string_view one) { return agreeing.contains(one); })) {
                agreeing.insert(linked.begin(), linked.end());
            }
        }
    }
    return agreeing;
}

/// Hashes and compares configurations in place.
struct ByConfig {
    std::size_t operator()(const Result* result) const {
        std::size_t hash = 0;
        for (const Scalar& value : result->config | std::views::values) {
            hash = (hash ^ std::hash<Scalar>()(value)) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 32;
        }
        return hash;
    }
    bool operator()(const Result* a, const Result* b) const { return a->config == b->config; }
};

} // namespace

std::string_view failure_kind(const Result& result) {
    return result.is_cut_short() ? "cut_short" : name_of(result.status);
}

bool supersedes(const Result& newer, const Result& older) {
    if (older.status == Status::wrong) {
        // A configuration that is right only sometimes is wrong.
        return newer.status == Status::wrong;
    }
    if (older.status != Status::ok) {
        return true;
    }
    if (newer.status != Status::ok) {
        // A second look that is cut short adds nothing to a first that ran to its end.
        return !newer.is_cut_short() || newer.stage != Stage::second_look;
    }
    if (newer.stage == Stage::confirmation || newer.stage == Stage::manual) {
        return true;
    }
    // Among quick looks, disturbance only ever adds time.
    const auto adds_to_older = [&](const auto& metric) { return !older.metrics.contains(metric.first); };
    return std::ranges::any_of(newer.metrics, adds_to_older) ||
           (older.stage != Stage::confirmation && newer.metrics.at("time") < older.metrics.at("time"));
}

std::vector<const Result*> trusted_results(std::span<const Result> history) {
    const std::set<std::string_view> agreeing = agreeing_references(history);
    std::vector<const Result*> trusted;
    for (const Result& result : history) {
        if (!judges_output(result) || agreeing.contains(result.reference)) {
            trusted.push_back(&result);
        }
    }
    return trusted;
}

std::vector<const Result*> standing_results(std::span<const Result> history) {
    std::vector<const Result*> standing;
    std::unordered_map<const Result*, std::size_t, ByConfig, ByConfig> places(history.size());
    for (const Result* result : trusted_results(history)) {
        const auto [place, is_new] = places.try_emplace(result, standing.size());
        if (is_new) {
            standing.push_back(result);
        } else if (supersedes(*result, *standing[place->second])) {
            standing[place->second] = result;
        }
    }
    return standing;
}

} // namespace paretune::repo
