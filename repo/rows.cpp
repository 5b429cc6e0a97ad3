#include "repo/rows.hpp"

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

Result result_in(SQLite::Statement& row, int first) {
    const auto at = [&](int column) { return row.getColumn(first + column); };
    return {.id = at(0),
            .config = parsed<Bindings>(at(1).getText()),
            .status = status_named(at(2).getText()),
            .reason = at(3),
            .samples = parsed<Samples>(at(4).getText()),
            .metrics = parsed<Metrics>(at(5).getText()),
            .stage = stage_named(at(6).getText()),
            .stopped_early = at(7).getInt() != 0,
            .deadline = at(8),
            .verified = at(9).getInt() != 0,
            .reference = at(10),
            .trial = at(11),
            .baseline = at(12).getInt() != 0,
            .measured_at = at(13).getInt64()};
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
