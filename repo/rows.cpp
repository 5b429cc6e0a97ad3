#include "repo/rows.hpp"

#include "repo/bad_result.hpp"
#include "repo/json_text.hpp"
#include "support/disks.hpp"
#include "support/json.hpp"

#include <simdjson.h>
#include <sqlite3.h>

namespace paretune::repo {
namespace {

using simdjson::dom::element;

/// Valid until this thread's next call.
simdjson::dom::object object_in(std::string_view json) {
    thread_local simdjson::dom::parser parser;
    return parser.parse(json.data(), json.size());
}

std::string string_of(element value) {
    return std::string(value.get_string().value());
}

Scalar scalar_of(element value) {
    if (value.is_bool()) {
        return value.get_bool().value();
    }
    if (value.is_int64()) {
        return value.get_int64().value();
    }
    return value.is_number() ? Scalar(value.get_double().value()) : string_of(value);
}

std::vector<double> numbers_of(element value) {
    const simdjson::dom::array list = value;
    std::vector<double> numbers;
    numbers.reserve(list.size());
    for (const double number : list) {
        numbers.push_back(number);
    }
    return numbers;
}

template <typename T>
std::map<std::string, T, std::less<>> members_in(std::string_view json, T (*convert)(element)) {
    std::map<std::string, T, std::less<>> members;
    for (const auto [name, value] : object_in(json)) {
        members.emplace_hint(members.end(), name, convert(value));
    }
    return members;
}

Platform platform_in(std::string_view json) {
    const simdjson::dom::object platform = object_in(json);
    const auto text = [&](std::string_view key) { return string_of(platform[key].value()); };
    return {text("kind"),          text("vendor"), text("device"),
            text("reported_name"), text("driver"), platform["compute_units"].get_int64(),
            text("settings")};
}

} // namespace

Context context_in(SQLite::Statement& row, int first) {
    const auto text = [&](int column) { return text_in(row, first + column); };
    const auto copy = [&](int column) { return std::string(text(column)); };
    return {.program = copy(0),
            .fingerprint = copy(1),
            .dataset = copy(2),
            .dataset_hash = copy(3),
            .sizes = bindings_in(text(4)),
            .platform = platform_in(text(5)),
            .origin = {origin_named(text(6)), copy(7), copy(8)}};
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
    const auto at = [&](int column) { return row.getColumn(first + column); };
    const auto text = [&](int column) { return text_in(row, first + column); };
    Result result{.id = std::string(text(0)),
                  .config = bindings_in(text(1)),
                  .status = status_named(text(2)),
                  .reason = std::string(text(3)),
                  .samples = members_in(text(4), numbers_of),
                  .metrics = metrics_in(text(5)),
                  .stage = stage_named(text(6)),
                  .stopped_early = at(7).getInt() != 0,
                  .deadline = at(8),
                  .verified = at(9).getInt() != 0,
                  .reference = std::string(text(10)),
                  .trial = std::string(text(11)),
                  .baseline = at(12).getInt() != 0,
                  .measured_at = at(13).getInt64()};
    check_possible(result);
    return result;
}

Bindings bindings_in(std::string_view json) {
    return members_in(json, scalar_of);
}

Metrics metrics_in(std::string_view json) {
    return members_in<double>(json, [](element value) { return value.get_double().value(); });
}

void naming_failures(const std::filesystem::path& file, std::string_view remedy, const std::function<void()>& action) {
    try {
        action();
    } catch (const SQLite::Exception& error) {
        throw RunError("{}: {}{}; {}", file.string(), error.what(),
                       error.getErrorCode() != SQLITE_FULL && is_full(file.parent_path()) ? " (its disk is full)" : "",
                       remedy);
    } catch (const BadResult& error) {
        throw RunError("{}: {}; {}", file.string(), error.what(), remedy);
    } catch (const simdjson::simdjson_error& error) {
        throw RunError("{}: a stored result is damaged ({}); {}", file.string(), error.what(), remedy);
    } catch (const Json::exception& error) {
        throw RunError("{}: a stored summary is damaged ({}); {}", file.string(), error.what(), remedy);
    }
}

} // namespace paretune::repo
