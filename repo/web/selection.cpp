#include "repo/web/selection.hpp"

#include "repo/json_text.hpp"
#include "repo/rows.hpp"
#include "support/hash.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace paretune::web {
namespace {

std::string input_of(const std::string& dataset_hash, const std::string& sizes_json) {
    return content_hash(dataset_hash + sizes_json).substr(0, 16);
}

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
        /// Hashes of their keys.
        std::vector<std::size_t> contributors;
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
        members.contributors.push_back(std::hash<std::string_view>()(repo::text_in(row, 4)));
    }
    if (groups.empty()) {
        throw Refusal(not_found, fmt::format("nobody has shared results of a program named \"{}\"", program));
    }
    std::vector<Edition> editions;
    editions.reserve(groups.size());
    for (auto& [name, members] : groups) {
        std::ranges::sort(members.contributors);
        const std::size_t distinct = members.contributors.size() - std::ranges::unique(members.contributors).size();
        editions.push_back({name[0], input_of(name[1], name[2]), std::move(members.keys), distinct});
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
    std::vector<repo::StoredContext> contexts;
    contexts.reserve(keys.size());
    while (row.executeStep()) {
        contexts.push_back({row.getColumn(0).getInt64(), repo::context_in(row, 1)});
    }
    return contexts;
}

std::vector<std::int64_t> selected_keys(const repo::Store& store, const Parameters& parameters) {
    std::vector<std::int64_t> keys = chosen_edition(editions_of(store, parameters), parameters).keys;
    const std::string device = value_of(parameters, "device");
    const std::string driver = value_of(parameters, "driver");
    const std::string contributor = value_of(parameters, "contributor");
    if (device.empty() && driver.empty() && contributor.empty()) {
        return keys;
    }
    SQLite::Statement row(store.database(), R"(
        SELECT context FROM (SELECT value AS context FROM json_each(?1)) CROSS JOIN contexts USING (context)
        WHERE (?2 = '' OR source = ?2) AND (?3 = '' OR platform ->> 'device' = ?3)
            AND (?4 = '' OR platform ->> 'driver' = ?4))");
    repo::with(row, fmt::format("[{}]", fmt::join(keys, ",")), contributor, device, driver);
    for (keys.clear(); row.executeStep();) {
        keys.push_back(row.getColumn(0).getInt64());
    }
    return keys;
}

} // namespace paretune::web
