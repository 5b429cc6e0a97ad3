#include "repo/rows.hpp"

#include "repo/json_text.hpp"
#include "repo/result_json.hpp"

namespace paretune::repo {
namespace {

template <typename T>
T parsed(const char* json) {
    return Json::parse(json).get<T>();
}

} // namespace

Context context_in(SQLite::Statement& row, int first) {
    const auto text = [&](int column) { return row.getColumn(first + column).getText(); };
    return {.program = text(0),
            .fingerprint = text(1),
            .dataset = text(2),
            .dataset_hash = text(3),
            .sizes = parsed<Bindings>(text(4)),
            .platform = parsed<Platform>(text(5)),
            .origin = {origin_named(text(6)), text(7), text(8)}};
}

ResultRow row_of(const Result& result) {
    return {.id = result.id,
            .config = json_text(result.config),
            .status = std::string(name_of(result.status)),
            .reason = result.reason,
            .samples = json_text(result.samples),
            .metrics = json_text(result.metrics),
            .stage = std::string(name_of(result.stage)),
            .stopped_early = result.stopped_early,
            .deadline = result.deadline,
            .verified = result.verified,
            .reference = result.reference,
            .trial = result.trial,
            .baseline = result.baseline,
            .measured_at = result.measured_at};
}

ResultRow row_in(SQLite::Statement& row, int first) {
    const auto at = [&](int column) { return row.getColumn(first + column); };
    return {.id = at(0),
            .config = at(1),
            .status = at(2),
            .reason = at(3),
            .samples = at(4),
            .metrics = at(5),
            .stage = at(6),
            .stopped_early = at(7).getInt() != 0,
            .deadline = at(8),
            .verified = at(9).getInt() != 0,
            .reference = at(10),
            .trial = at(11),
            .baseline = at(12).getInt() != 0,
            .measured_at = at(13).getInt64()};
}

Result result_in(SQLite::Statement& row, int first) {
    ResultRow stored = row_in(row, first);
    return {.id = std::move(stored.id),
            .config = parsed<Bindings>(stored.config.c_str()),
            .status = status_named(stored.status),
            .reason = std::move(stored.reason),
            .samples = parsed<Samples>(stored.samples.c_str()),
            .metrics = parsed<Metrics>(stored.metrics.c_str()),
            .stage = stage_named(stored.stage),
            .stopped_early = stored.stopped_early,
            .deadline = stored.deadline,
            .verified = stored.verified,
            .reference = std::move(stored.reference),
            .trial = std::move(stored.trial),
            .baseline = stored.baseline,
            .measured_at = stored.measured_at};
}

Bindings bindings_in(const char* json) {
    return parsed<Bindings>(json);
}

void naming_failures(const std::filesystem::path& file, std::string_view remedy, const std::function<void()>& action) {
    try {
        action();
    } catch (const SQLite::Exception& error) {
        throw RunError("{}: {}; {}", file.string(), error.what(), remedy);
    } catch (const Json::exception& error) {
        throw RunError("{}: a stored result is damaged ({}); {}", file.string(), error.what(), remedy);
    }
}

} // namespace paretune::repo
