#pragma once

#include "repo/web/site.hpp"

#include <limits>

namespace SQLite {
class Statement;
}

namespace paretune::web {

/// Goes through the results that a request selects, the latest context first and the latest result first within each.
/// That is the order of an index, so a step costs the same in any store. Nothing stays open between steps.
class Walk {
public:
    /// The row holds `repo::result_columns`. Returns whether the step should go on.
    using Visitor = std::function<bool(const repo::StoredContext&, SQLite::Statement&)>;

    /// Reads the parameters of `selected_keys`, and `status`, `where` and `after`. Throws Refusal.
    Walk(const repo::Store& store, const Parameters& parameters);

    /// Looks at no more than `most` rows, and visits those that pass the filters.
    void step(const repo::Store& store, std::size_t most, const Visitor& visit);

    bool is_done() const { return remaining_ == 0; }

    /// The value of `after` that resumes from here.
    std::string position() const;

private:
    static constexpr std::int64_t unstarted = std::numeric_limits<std::int64_t>::max();

    std::string program_;
    /// Only these, since a slow client may keep a walk for long.
    std::vector<std::int64_t> keys_;
    std::string status_;
    /// A JSON object, or empty.
    std::string where_;
    /// The walk is in the last of so many contexts, and has seen its rows from the sequence number `seen_from_` on.
    std::size_t remaining_ = 0;
    std::int64_t seen_from_ = unstarted;
};

} // namespace paretune::web
