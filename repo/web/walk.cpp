#include "repo/web/walk.hpp"

#include "repo/rows.hpp"
#include "repo/web/selection.hpp"

#include <algorithm>
#include <charconv>

namespace paretune::web {
namespace {

void check_where(const repo::Store& store, const std::string& where) {
    constexpr std::size_t longest = 1000;
    SQLite::Statement check(store.database(),
                            "SELECT CASE WHEN json_valid(?1) THEN json_type(?1) = 'object' AND (SELECT count(*) <= 8 "
                            "AND total(atom IS NULL) = 0 FROM json_each(?1)) END");
    check.bind(1, where);
    if (where.size() > longest || !check.executeStep() || check.getColumn(0).getInt() == 0) {
        throw Refusal(bad_request, R"(where: give up to 8 parameters' values as a JSON object, such as {"WG":64})");
    }
}

std::pair<std::int64_t, std::int64_t> parse_position(std::string_view text) {
    std::pair<std::int64_t, std::int64_t> position;
    const auto read = [](std::string_view digits, std::int64_t& number) {
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
        return error == std::errc() && end == digits.end();
    };
    const std::size_t dash = text.find('-');
    if (dash == std::string_view::npos || !read(text.substr(0, dash), position.first) ||
        !read(text.substr(dash + 1), position.second)) {
        throw Refusal(bad_request, "after: give the value of `next` from the previous page");
    }
    return position;
}

} // namespace

Walk::Walk(const repo::Store& store, const Parameters& parameters)
    : program_(value_of(parameters, "program")), keys_(selected_keys(store, parameters)),
      status_(value_of(parameters, "status")), where_(value_of(parameters, "where")), remaining_(keys_.size()) {
    try {
        if (!status_.empty()) {
            repo::status_named(status_);
        }
    } catch (const RunError&) {
        throw Refusal(bad_request, "status: give ok, wrong, build_failed, launch_failed, crashed or timeout");
    }
    if (!where_.empty()) {
        check_where(store, where_);
    }
    if (const std::string after = value_of(parameters, "after"); !after.empty()) {
        const auto [key, sequence] = parse_position(after);
        remaining_ = std::ranges::upper_bound(keys_, key) - keys_.begin();
        seen_from_ = remaining_ > 0 && keys_[remaining_ - 1] == key ? sequence : unstarted;
    }
}

void Walk::step(const repo::Store& store, std::size_t most, const Visitor& visit) {
    // The filters are a column and no condition, so that the rows which they reject count towards `most`.
    SQLite::Statement row(store.database(), fmt::format(R"(
        SELECT {}, sequence, CASE WHEN ?3 != '' AND status != ?3 THEN 0 WHEN ?4 = '' THEN 1 ELSE NOT EXISTS (
            SELECT 1 FROM json_each(?4) AS wanted WHERE NOT EXISTS (
                SELECT 1 FROM json_each(config) AS held WHERE held.key = wanted.key AND held.atom = wanted.atom)) END
        FROM results WHERE context = ?1 AND sequence < ?2 ORDER BY sequence DESC)",
                                                        repo::result_columns));
    SQLite::Statement place(store.database(),
                            fmt::format("SELECT {} FROM contexts LEFT JOIN contributors USING (source) WHERE context = "
                                        "? AND program = ? AND origin = 'pulled'",
                                        repo::context_columns));
    const int passes = row.getColumnCount() - 1;
    row.bind(3, status_);
    row.bind(4, where_);
    for (; remaining_ > 0; --remaining_, seen_from_ = unstarted) {
        // Its results may have been withdrawn since the last step.
        if (!repo::with(place, keys_[remaining_ - 1], program_).executeStep()) {
            continue;
        }
        const repo::StoredContext context{keys_[remaining_ - 1], repo::context_in(place, 0)};
        row.reset();
        row.bind(1, context.key);
        row.bind(2, seen_from_);
        while (row.executeStep()) {
            if (most == 0) {
                return;
            }
            seen_from_ = row.getColumn(passes - 1).getInt64();
            most = row.getColumn(passes).getInt() == 0 || visit(context, row) ? most - 1 : 0;
        }
    }
}

std::string Walk::position() const {
    return fmt::format("{}-{}", keys_[remaining_ - 1], seen_from_);
}

} // namespace paretune::web
