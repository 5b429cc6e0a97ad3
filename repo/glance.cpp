#include "repo/glance.hpp"

#include "repo/rows.hpp"

namespace paretune::repo {

Glance glance(const Store& store, const StoredContext& context, std::size_t enough) {
    Glance seen;
    naming_failures(store.file(), read_remedy, [&] {
        SQLite::Statement row(store.database(),
                              "SELECT (SELECT count(*) FROM (SELECT 1 FROM results WHERE context = ?1 LIMIT ?2)), "
                              "config FROM results WHERE context = ?1 LIMIT 1");
        row.bind(1, context.key);
        row.bind(2, static_cast<std::int64_t>(enough));
        if (row.executeStep()) {
            seen = {row.getColumn(0).getUInt(), bindings_in(text_in(row, 1))};
        }
    });
    return seen;
}

} // namespace paretune::repo
