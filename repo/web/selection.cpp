#include "repo/web/selection.hpp"

#include "repo/json_text.hpp"
#include "repo/result_json.hpp"
#include "repo/rows.hpp"
#include "support/hash.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

namespace paretune::web {
namespace {

std::string input_of(const std::string& dataset_hash, const std::string& sizes_json) {
    return content_hash(dataset_hash + sizes_json).substr(0, 16);
}

/// A crowd's contexts repeat a few sizes and platforms, and parsing is most of the cost of reading one.
template <typename T>
class Parsed {
public:
    const T& operator()(const char* json) {
        const auto [found, is_new] = known_.try_emplace(json);
        if (is_new) {
            found->second = Json::parse(json).get<T>();
        }
        return found->second;
    }

private:
    std::unordered_map<std::string, T> known_;
};

} // namespace

std::string input_of(const repo::Context& context) {
    return input_of(context.dataset_hash, repo::json_text(context.sizes));
}

std::vector<Edition> editions_of(const repo::Store& store, const Parameters& parameters) {
    const std::string program = value_of(parameters, "program");
    if (!parameters.contains("program")) {
        throw Refusal(bad_request, "name a program with ?program=NAME");
    }
    struct Members {
        std::vector<std::int64_t> keys;
        std::set<std::string> contributors;
    };
    std::map<std::array<std::string, 3>, Members> groups;
    SQLite::Statement row(
        store.database(),
        "SELECT context, fingerprint, dataset_hash, sizes, source FROM contexts WHERE program = ? AND "
        "origin = 'pulled' AND EXISTS (SELECT 1 FROM results WHERE results.context = "
        "contexts.context) ORDER BY context");
    row.bind(1, program);
    while (row.executeStep()) {
        Members& members = groups[{row.getColumn(1), row.getColumn(2), row.getColumn(3)}];
        members.keys.push_back(row.getColumn(0).getInt64());
        members.contributors.insert(row.getColumn(4));
    }
    if (groups.empty()) {
        throw Refusal(not_found, fmt::format("nobody has shared results of a program named \"{}\"", program));
    }
    std::vector<Edition> editions;
    editions.reserve(groups.size());
    for (auto& [name, members] : groups) {
        editions.push_back({name[0], input_of(name[1], name[2]), std::move(members.keys), members.contributors.size()});
    }
    std::ranges::sort(editions, std::greater(),
                      [](const Edition& edition) { return std::pair(edition.contributors, edition.keys.back()); });
    return editions;
}

const Edition& chosen_edition(std::span<const Edition> editions, const Parameters& parameters) {
    const std::string version = value_of(parameters, "version");
    const std::string input = value_of(parameters, "input");
    const auto found = std::ranges::find_if(editions, [&](const Edition& edition) {
        return (version.empty() || edition.fingerprint == version) && (input.empty() || edition.input == input);
    });
    if (found == editions.end()) {
        throw Refusal(not_found, "this program has no shared results with that version and input");
    }
    return *found;
}

std::vector<repo::StoredContext> contexts_at(const repo::Store& store, std::span<const std::int64_t> keys) {
    SQLite::Statement row(store.database(),
                          fmt::format("SELECT context, {} FROM (SELECT value AS context FROM json_each(?)) CROSS JOIN "
                                      "contexts USING (context) LEFT JOIN contributors USING (source)",
                                      repo::context_columns));
    row.bind(1, fmt::format("[{}]", fmt::join(keys, ",")));
    Parsed<Bindings> sizes;
    Parsed<repo::Platform> platform;
    std::vector<repo::StoredContext> contexts;
    contexts.reserve(keys.size());
    while (row.executeStep()) {
        const auto text = [&](int column) { return row.getColumn(column).getText(); };
        contexts.push_back({row.getColumn(0).getInt64(),
                            {.program = text(1),
                             .fingerprint = text(2),
                             .dataset = text(3),
                             .dataset_hash = text(4),
                             .sizes = sizes(text(5)),
                             .platform = platform(text(6)),
                             .origin = {repo::origin_named(text(7)), text(8), text(9)}}});
    }
    return contexts;
}

std::vector<repo::StoredContext> selected_contexts(const repo::Store& store, const Parameters& parameters) {
    const std::vector<Edition> editions = editions_of(store, parameters);
    std::vector<repo::StoredContext> contexts = contexts_at(store, chosen_edition(editions, parameters).keys);
    const std::string device = value_of(parameters, "device");
    const std::string driver = value_of(parameters, "driver");
    const std::string contributor = value_of(parameters, "contributor");
    std::erase_if(contexts, [&](const repo::StoredContext& stored) {
        const repo::Context& context = stored.context;
        return (!device.empty() && context.platform.device != device) ||
               (!driver.empty() && context.platform.driver != driver) ||
               (!contributor.empty() && context.origin.source != contributor);
    });
    return contexts;
}

} // namespace paretune::web
