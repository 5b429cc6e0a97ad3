#include "tuner/report/columns.hpp"

#include "repo/web/json_text.hpp"

#include <algorithm>
#include <array>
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

/// A JSON list that grows.
class Column {
public:
    void add(std::string_view json) { text_.append(text_.empty() ? "" : ",").append(json); }
    void add_flag(bool flag) { add(flag ? "1" : "0"); }
    std::string json() const { return "[" + text_ + "]"; }

private:
    std::string text_;
};

/// {"values": each distinct one, "of": which one each entry has}.
template <typename Key>
class CodedColumn {
public:
    /// `encode()` gives the JSON of a new one.
    void add(const Key& key, const auto& encode) {
        const auto [place, is_new] = codes_.try_emplace(key, codes_.size());
        if (is_new) {
            values_.add(encode());
        }
        of_.add(fmt::format_int(place->second).c_str());
    }
    std::string json() const { return json_object({{"values", values_.json()}, {"of", of_.json()}}); }

private:
    std::map<Key, std::size_t> codes_;
    Column values_;
    Column of_;
};

/// [[name, column], ...]
std::string named_json(const auto& columns) {
    return json_list(columns,
                     [](const auto& one) { return fmt::format("[{},{}]", json_of(one.first), one.second.json()); });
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
    std::vector<std::pair<std::string, CodedColumn<Scalar>>> settings;
    std::ranges::transform(parameters, std::back_inserter(settings),
                           [](const space::Parameter& one) { return std::pair(one.name, CodedColumn<Scalar>()); });
    std::map<std::string, Column> metrics;
    for (const std::string& name : metric_names(entries, watched)) {
        metrics.try_emplace(name);
    }
    // The samples of one input say nothing about a mean over several.
    std::map<std::string, Column> samples;
    if (!entries.empty() && entries.front()->results.size() == 1) {
        samples.try_emplace("time");
        std::ranges::for_each(watched, [&](const std::string& name) { samples.try_emplace(name); });
    }
    CodedColumn<std::pair<repo::Status, std::string_view>> outcome;
    CodedColumn<repo::Stage> stage;
    Column id, stopped_early, deadline, verified, unacceptable, first_ms, measured_ms;
    const std::int64_t start = entries.empty() ? 0 : entries.front()->first_measured_at / 1000;

    // One pass, since the entries lie scattered in memory.
    for (const Entry* entry : entries) {
        const repo::Result* failure = entry->failure();
        const repo::Result& shown = failure != nullptr ? *failure : *entry->results.front();
        for (auto& [name, column] : settings) {
            const Scalar& value = entry->config.at(name);
            column.add(value, [&] { return json_of(value); });
        }
        for (auto& [name, column] : metrics) {
            const auto found = entry->metrics.find(name);
            column.add(found == entry->metrics.end() ? "null" : rounded(found->second));
        }
        for (auto& [name, column] : samples) {
            const auto found = shown.samples.find(name);
            column.add(found == shown.samples.end() ? "[]" : json_list(found->second, rounded));
        }
        outcome.add({shown.status, shown.reason}, [&] {
            return json_object({{"status", json_of(name_of(shown.status))}, {"reason", json_of(reason_of(shown))}});
        });
        stage.add(shown.stage, [&] { return json_of(name_of(shown.stage)); });
        id.add(json_of(shown.id.substr(0, id_digits)));
        stopped_early.add_flag(shown.stopped_early);
        deadline.add(rounded(shown.deadline));
        verified.add_flag(std::ranges::all_of(entry->results, [](const auto& one) { return one && one->verified; }));
        unacceptable.add_flag(entry->costs && !entry->is_acceptable);
        first_ms.add(fmt::to_string(entry->first_measured_at / 1000 - start));
        measured_ms.add(fmt::to_string(shown.measured_at / 1000 - start));
    }
    return json_object({{"id", id.json()},
                        {"parameters", named_json(settings)},
                        {"outcome", outcome.json()},
                        {"stage", stage.json()},
                        {"metrics", named_json(metrics)},
                        {"samples", named_json(samples)},
                        {"stopped_early", stopped_early.json()},
                        {"deadline", deadline.json()},
                        {"verified", verified.json()},
                        {"unacceptable", unacceptable.json()},
                        {"start_ms", fmt::to_string(start)},
                        {"first_ms", first_ms.json()},
                        {"measured_ms", measured_ms.json()}});
}

} // namespace paretune::report
