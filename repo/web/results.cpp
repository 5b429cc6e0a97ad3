#include "repo/web/results.hpp"

#include "repo/results_csv.hpp"
#include "repo/rows.hpp"
#include "repo/web/file_name.hpp"
#include "repo/web/json_text.hpp"
#include "repo/web/selection.hpp"
#include "repo/web/walk.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace paretune::web {
namespace {

using repo::text_in;

/// The order of `repo::result_columns`.
enum Column {
    id,
    config,
    status,
    reason,
    samples,
    metrics,
    stage,
    stopped_early,
    deadline,
    verified,
    reference,
    trial,
    baseline,
    measured_at
};

constexpr std::size_t rows_per_step = 5'000;
constexpr std::size_t bytes_per_page = 1 << 20;
constexpr std::size_t bytes_per_piece = 1 << 16;

/// The configuration, metrics and samples are stored as JSON. `extra` is the last member.
std::string row_json(SQLite::Statement& row, std::string_view context, std::pair<std::string_view, Column> extra) {
    const auto word = [&](Column column) { return fmt::format("\"{}\"", text_in(row, column)); };
    const auto flag = [&](Column column) { return json_boolean(row.getColumn(column).getInt() != 0); };
    return json_object({{"id", word(id)},
                        {"context", context},
                        {"config", text_in(row, config)},
                        {"status", word(status)},
                        {"metrics", text_in(row, metrics)},
                        {"stopped_early", flag(stopped_early)},
                        {"baseline", flag(baseline)},
                        {extra.first, text_in(row, extra.second)}});
}

std::string whole_json(SQLite::Statement& row, std::string_view context) {
    std::string text = row_json(row, context, {"samples", samples});
    text.back() = ',';
    return text + json_object({{"stage", json_of(text_in(row, stage))},
                               {"verified", json_boolean(row.getColumn(verified).getInt() != 0)},
                               {"trial", json_of(text_in(row, trial))},
                               {"deadline", json_number(row.getColumn(deadline))},
                               {"measured_at", text_in(row, measured_at)}})
                      .substr(1);
}

std::size_t page_size(const Parameters& parameters) {
    constexpr std::size_t most = 2'500;
    const std::string text = value_of(parameters, "limit");
    std::size_t limit = 100;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), limit);
    if (!text.empty() && (error != std::errc() || *end != '\0' || limit == 0 || limit > most)) {
        throw Refusal(bad_request, fmt::format("limit: give a number from 1 to {}", most));
    }
    return limit;
}

/// Calls `found` with each key of a flat JSON object, as it is written there.
void for_each_key(std::string_view json, const auto& found) {
    for (std::size_t start = json.find('"'); start != std::string_view::npos;) {
        std::size_t end = start + 1;
        while (end < json.size() && json[end] != '"') {
            end += json[end] == '\\' ? 2 : 1;
        }
        if (end + 1 < json.size() && json[end + 1] == ':') {
            found(json.substr(start, end - start));
        }
        start = json.find('"', end + 1);
    }
}

/// Only a row that brings a new name is parsed.
repo::ResultsCsv columns_of(const repo::Store& store, Walk walk) {
    constexpr std::size_t most_columns = 2'000;
    repo::ResultsCsv csv;
    std::set<std::string, std::less<>> parameter_names;
    std::set<std::string, std::less<>> metric_names;
    walk.step(store, SIZE_MAX, [&](const repo::StoredContext& stored, SQLite::Statement& row) {
        const std::size_t before = parameter_names.size() + metric_names.size();
        const auto learn = [](auto& names) {
            return [&names](std::string_view key) {
                if (!names.contains(key)) {
                    names.emplace(key);
                }
            };
        };
        for_each_key(text_in(row, config), learn(parameter_names));
        for_each_key(text_in(row, metrics), learn(metric_names));
        const std::size_t columns = parameter_names.size() + metric_names.size();
        if (columns > most_columns) {
            throw Refusal(bad_request, fmt::format("these results would make over {} columns; choose a device or a "
                                                   "contributor, or download them as JSON",
                                                   most_columns));
        }
        if (columns > before || before == 0) {
            csv.add_columns(stored.context, repo::result_in(row, 0));
        }
        return true;
    });
    return csv;
}

std::pair<std::string, std::string> saved_as(const Parameters& parameters, std::string_view extension) {
    const std::string name = plain_file_name(value_of(parameters, "program"));
    return {"Content-Disposition", fmt::format("attachment; filename=\"paretune-{}.{}\"", name, extension)};
}

using RowWriter = std::function<std::string(const repo::StoredContext&, SQLite::Statement&)>;

std::function<std::string(const repo::Store&)> pieces(Walk walk, RowWriter write, std::string ending) {
    return [walk = std::move(walk), write = std::move(write),
            ending = std::move(ending)](const repo::Store& store) mutable {
        std::string piece;
        repo::naming_failures(store.file(), repo::read_remedy, [&] {
            walk.step(store, SIZE_MAX, [&](const repo::StoredContext& stored, SQLite::Statement& row) {
                return (piece += write(stored, row)).size() < bytes_per_piece;
            });
        });
        return walk.is_done() ? piece + std::exchange(ending, "") : piece;
    };
}

} // namespace

Page results(const repo::Store& store, const Parameters& parameters) {
    std::size_t room = page_size(parameters);
    Walk walk(store, parameters);
    std::vector<std::string> contexts;
    std::string rows = "[";
    std::int64_t current = 0;
    walk.step(store, rows_per_step, [&](const repo::StoredContext& stored, SQLite::Statement& row) {
        if (std::exchange(current, stored.key) != stored.key) {
            contexts.push_back(json_of(stored.context));
        }
        rows += rows.size() == 1 ? "" : ",";
        rows += row_json(row, fmt::to_string(contexts.size() - 1), {"measured_at", measured_at});
        return --room > 0 && rows.size() < bytes_per_page;
    });
    return json_page(json_object({{"contexts", json_list(contexts, std::identity())},
                                  {"results", rows + "]"},
                                  {"next", walk.is_done() ? "null" : json_of(walk.position())}}));
}

Page result(const repo::Store& store, const Parameters& parameters) {
    const std::string wanted = value_of(parameters, "id");
    if (wanted.size() < 8 || wanted.find_first_not_of("0123456789abcdef") != std::string::npos) {
        throw Refusal(bad_request, "id: give at least 8 of a result's hexadecimal digits");
    }
    SQLite::Statement row(store.database(),
                          fmt::format("SELECT {}, {} FROM results CROSS JOIN contexts USING (context) LEFT JOIN "
                                      "contributors USING (source) WHERE id >= ?1 AND id < ?1 || 'g' AND origin = "
                                      "'pulled' LIMIT 2",
                                      repo::result_columns, repo::context_columns));
    row.bind(1, wanted);
    if (!row.executeStep()) {
        throw Refusal(not_found, "no shared result has this id; its contributor may have withdrawn it");
    }
    const repo::Context context = repo::context_in(row, measured_at + 1);
    Page page =
        json_page(json_object({{"input", json_of(input_of(context))}, {"result", whole_json(row, json_of(context))}}));
    if (row.executeStep()) {
        throw Refusal(bad_request, "id: several results start so; give more of it");
    }
    return page;
}

Page csv_download(const repo::Store& store, const Parameters& parameters) {
    Walk walk(store, parameters);
    const repo::ResultsCsv csv = columns_of(store, walk);
    const auto write = [csv](const repo::StoredContext& stored, SQLite::Statement& row) {
        return csv.row(stored.context, repo::result_in(row, 0));
    };
    return {.content_type = "text/csv; charset=utf-8",
            .headers = {saved_as(parameters, "csv")},
            .body = csv.heading(),
            .more = pieces(std::move(walk), write, "")};
}

Page json_download(const repo::Store& store, const Parameters& parameters) {
    const auto write = [key = std::int64_t{0}, context = std::string()](const repo::StoredContext& stored,
                                                                        SQLite::Statement& row) mutable {
        const char* separator = context.empty() ? "\n" : ",\n";
        if (std::exchange(key, stored.key) != stored.key) {
            context = json_of(stored.context);
        }
        return separator + whole_json(row, context);
    };
    return {.content_type = "application/json",
            .headers = {saved_as(parameters, "json")},
            .body = "[",
            .more = pieces(Walk(store, parameters), write, "\n]\n")};
}

} // namespace paretune::web
