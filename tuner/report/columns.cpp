#include "tuner/report/columns.hpp"

#include "repo/web/json_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace paretune::report {
namespace {

using measure::Entry;
using web::json_list;
using web::json_object;
using web::json_of;

/// Enough to tell results apart in any store.
constexpr std::size_t id_digits = 12;

std::string rounded(double value) {
    std::array<char, 32> digits{};
    const bool is_whole = value == std::floor(value);
    return is_whole || !std::isfinite(value)
               ? web::json_number(value)
               : std::string(digits.data(),
                             std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 6).ptr);
}

/// The result that speaks for an entry: its failure, if it has one.
const repo::Result& shown(const Entry* entry) {
    const repo::Result* failure = entry->failure();
    return failure != nullptr ? *failure : *entry->results.front();
}

/// {"values": each distinct one, "of": which one each entry has}.
std::string coded(std::span<const Entry* const> entries, const auto& value_of, const auto& encode) {
    std::map<std::decay_t<decltype(value_of(entries.front()))>, std::size_t> codes;
    std::vector<std::string> values;
    const std::string column = json_list(entries, [&](const Entry* entry) {
        const auto [place, is_new] = codes.try_emplace(value_of(entry), values.size());
        if (is_new) {
            values.push_back(encode(place->first, entry));
        }
        return fmt::to_string(place->second);
    });
    return json_object({{"values", json_list(values, std::identity())}, {"of", column}});
}

/// [[name, column], ...]
std::string named_columns(const auto& names, const auto& column_of) {
    return json_list(names,
                     [&](const std::string& name) { return fmt::format("[{},{}]", json_of(name), column_of(name)); });
}

/// The watched ones, and the commonest of the rest: a stranger's results may each bring new ones.
std::set<std::string> metric_names(std::span<const Entry* const> entries, std::span<const std::string> watched) {
    constexpr std::size_t most = 64;
    std::map<std::string, std::size_t> counts;
    for (const Entry* entry : entries) {
        for (const auto& [name, value] : entry->metrics) {
            ++counts[name];
        }
    }
    std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& one) { return one.second; });
    std::set<std::string> names(watched.begin(), watched.end());
    for (std::size_t n = 0; n < std::min(most, ranked.size()); ++n) {
        names.insert(ranked[n].first);
    }
    return names;
}

} // namespace

std::string columns_json(std::span<const Entry* const> entries, std::span<const space::Parameter> parameters,
                         std::span<const std::string> watched,
                         const std::function<std::string(const repo::Result&)>& reason_of) {
    const auto column = [&](const auto& cell) { return json_list(entries, cell); };
    const auto flags = [&](const auto& holds) {
        return column([&](const Entry* one) { return holds(one) ? "1" : "0"; });
    };
    const auto plain = [](const auto& value, const Entry*) { return json_of(value); };
    const auto parameter = [&](const space::Parameter& one) {
        const auto value_of = [&](const Entry* entry) -> const Scalar& { return entry->config.at(one.name); };
        return fmt::format("[{},{}]", json_of(one.name), coded(entries, value_of, plain));
    };
    const auto metric = [&](const std::string& name) {
        return column([&](const Entry* entry) {
            const auto found = entry->metrics.find(name);
            return found == entry->metrics.end() ? "null" : rounded(found->second);
        });
    };
    // The samples of one input say nothing about a mean over several.
    std::set<std::string> sampled;
    if (!entries.empty() && entries.front()->results.size() == 1) {
        sampled.insert(watched.begin(), watched.end());
        sampled.insert("time");
    }
    const auto samples = [&](const std::string& name) {
        return column([&](const Entry* entry) {
            const auto found = shown(entry).samples.find(name);
            return found == shown(entry).samples.end() ? "[]" : json_list(found->second, rounded);
        });
    };
    const auto failure = [](const Entry* one) {
        return std::pair(shown(one).status, std::string_view(shown(one).reason));
    };
    const auto failure_json = [&](const auto& key, const Entry* one) {
        return json_object({{"status", json_of(name_of(key.first))}, {"reason", json_of(reason_of(shown(one)))}});
    };
    const auto is_verified = [](const Entry* one) {
        return std::ranges::all_of(one->results, [](const auto& result) { return result && result->verified; });
    };
    const std::int64_t start = entries.empty() ? 0 : entries.front()->first_measured_at / 1000;
    const auto since_start = [&](std::int64_t microseconds) { return fmt::to_string(microseconds / 1000 - start); };
    return json_object(
        {{"id", column([](const Entry* one) { return fmt::format("\"{:.{}}\"", shown(one).id, id_digits); })},
         {"parameters", json_list(parameters, parameter)},
         {"outcome", coded(entries, failure, failure_json)},
         {"stage", coded(
                       entries, [](const Entry* one) { return name_of(shown(one).stage); }, plain)},
         {"metrics", named_columns(metric_names(entries, watched), metric)},
         {"samples", named_columns(sampled, samples)},
         {"stopped_early", flags([](const Entry* one) { return shown(one).stopped_early; })},
         {"deadline", column([](const Entry* one) { return rounded(shown(one).deadline); })},
         {"verified", flags(is_verified)},
         {"unacceptable", flags([](const Entry* one) { return one->costs && !one->is_acceptable; })},
         {"start_ms", fmt::to_string(start)},
         {"first_ms", column([&](const Entry* one) { return since_start(one->first_measured_at); })},
         {"measured_ms", column([&](const Entry* one) { return since_start(shown(one).measured_at); })}});
}

} // namespace paretune::report
