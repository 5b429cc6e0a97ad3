#include "repo/excerpt.hpp"

#include "repo/rows.hpp"
#include "repo/standing.hpp"
#include "support/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <unordered_set>

namespace paretune::repo {
namespace {

constexpr std::int64_t long_history = 5'000;
/// Configurations that are kept: at each end of a metric, from the start, of each kind of failure, and at random.
constexpr std::size_t kept_at_each_end = 64;
constexpr std::size_t kept_from_the_start = 16;
constexpr std::size_t kept_of_each_failure = 8;
constexpr std::size_t kept_at_random = 256;

/// An excerpt before its results are read. Without any, the history has none.
struct Extract {
    std::vector<std::int64_t> sequences;
    decltype(Excerpt::bounds) bounds;
    FailureCounts failures;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extract, sequences, bounds, failures)

/// The hash of a configuration's text. Two that collide are kept or left out together.
using ConfigHash = std::size_t;

/// The lowest few costs that it has been offered.
class Lowest {
public:
    void offer(double cost, ConfigHash config) {
        if (kept_.size() < kept_at_each_end || cost < limit()) {
            kept_.emplace(cost, config);
        }
        if (kept_.size() > kept_at_each_end) {
            kept_.pop();
        }
    }

    /// No cost that was dropped is lower.
    double limit() const { return kept_.top().first; }

    void move_into(std::unordered_set<ConfigHash>& configs) {
        for (; !kept_.empty(); kept_.pop()) {
            configs.insert(kept_.top().second);
        }
    }

private:
    std::priority_queue<std::pair<double, ConfigHash>> kept_;
};

class Extractor {
public:
    static constexpr std::string_view columns =
        "sequence, config, status, stage, stopped_early, reference, trial != '', metrics";

    void take(SQLite::Statement& row) {
        const ConfigHash config = std::hash<std::string_view>()(text_in(row, 1));
        const Status status = status_named(text_in(row, 2));
        looks_.push_back({config, row.getColumn(0).getInt64(), status, stage_named(text_in(row, 3)),
                          row.getColumn(4).getInt() != 0});
        if (const std::string_view reference = text_in(row, 5); !reference.empty() && reference != reference_) {
            ++references_;
            reference_ = reference;
        }
        if (looks_.size() <= kept_from_the_start || row.getColumn(6).getInt() != 0) {
            kept_.insert(config);
        }
        for (const auto& [metric, value] : status == Status::ok ? metrics_in(text_in(row, 7)) : Metrics()) {
            auto& [least, greatest] = ends_[metric];
            least.offer(value, config);
            greatest.offer(-value, config);
        }
    }

    Extract finish() && {
        Extract extract;
        for (auto& [metric, ends] : ends_) {
            extract.bounds[metric] = {ends.first.limit(), -ends.second.limit()};
            ends.first.move_into(kept_);
            ends.second.move_into(kept_);
        }
        std::ranges::sort(looks_, {}, [](const Look& look) { return std::pair(look.config, look.sequence); });
        FailureCounts outcomes;
        std::size_t configurations = 0;
        for (auto first = looks_.begin(), last = first; first != looks_.end(); first = last) {
            last = std::find_if(first, looks_.end(), [&](const Look& look) { return look.config != first->config; });
            const std::string kind(failure_kind(outcome({first, last})));
            const bool is_example = ++outcomes[kind] <= kept_of_each_failure;
            if (++configurations <= kept_at_random || is_example || kept_.contains(first->config)) {
                std::ranges::transform(first, last, std::back_inserter(extract.sequences), &Look::sequence);
            } else if (kind != "ok") {
                ++extract.failures[kind];
            }
        }
        std::ranges::sort(extract.sequences);
        return references_ > 1 || outcomes["wrong"] > outcomes["ok"] ? Extract() : extract;
    }

private:
    struct Look {
        ConfigHash config;
        std::int64_t sequence;
        Status status;
        Stage stage;
        bool stopped_early;
    };

    /// How the result that stands ended. Which of two successes stands makes no difference to that.
    static Result outcome(std::span<const Look> looks) {
        std::optional<Result> standing;
        for (const Look& look : looks) {
            const Result next{.status = look.status, .stage = look.stage, .stopped_early = look.stopped_early};
            if (!standing || next.status == standing->status || supersedes(next, *standing)) {
                standing = next;
            }
        }
        return standing.value();
    }

    std::vector<Look> looks_;
    std::map<std::string, std::pair<Lowest, Lowest>, std::less<>> ends_;
    std::unordered_set<ConfigHash> kept_;
    std::string reference_;
    std::size_t references_ = 0;
};

bool is_long(SQLite::Database& database, const std::string& keys) {
    return first_value<bool>(database,
                             fmt::format("SELECT 1 FROM results WHERE context IN ({}) LIMIT 1 OFFSET ?", keys).c_str(),
                             long_history);
}

Extract extract_from(SQLite::Database& database, const std::string& keys) {
    SQLite::Statement row(database, fmt::format("SELECT {} FROM results WHERE context IN ({}) ORDER BY sequence",
                                                Extractor::columns, keys));
    Extractor extractor;
    while (row.executeStep()) {
        extractor.take(row);
    }
    return std::move(extractor).finish();
}

Extract current_extract(SQLite::Database& database, std::span<const std::int64_t> contexts) {
    const std::string keys = fmt::to_string(fmt::join(contexts, ","));
    if (!is_long(database, keys)) {
        return {};
    }
    const auto stored = first_value<std::string>(database,
                                                 "SELECT extract FROM extracts WHERE context = ?1 AND latest = "
                                                 "(SELECT max(sequence) FROM results WHERE context = ?1)",
                                                 contexts.front());
    return contexts.size() > 1 || stored.empty() ? extract_from(database, keys) : Json::parse(stored).get<Extract>();
}

} // namespace

std::optional<Excerpt> read_excerpt(const Store& store, const UnreadHistory& unread) {
    Excerpt excerpt{{unread.context}};
    naming_failures(store.file(), read_remedy, [&] {
        const Snapshot snapshot(store.database());
        Extract extract = current_extract(store.database(), unread.keys);
        SQLite::Statement row(store.database(),
                              fmt::format("SELECT {} FROM results WHERE sequence = ?", result_columns));
        for (const std::int64_t sequence : extract.sequences) {
            if (with(row, sequence).executeStep()) {
                excerpt.history.results.push_back(result_in(row, 0));
            }
        }
        excerpt.bounds = std::move(extract.bounds);
        excerpt.failures = std::move(extract.failures);
    });
    return excerpt.history.results.empty() ? std::nullopt : std::optional(std::move(excerpt));
}

void prepare_excerpts(Store& store) {
    SQLite::Database& database = store.database();
    naming_failures(store.file(), read_remedy, [&] {
        std::vector<std::pair<std::int64_t, std::int64_t>> outdated;
        SQLite::Statement row(database, R"(
            SELECT context, (SELECT max(sequence) FROM results WHERE context = contexts.context) AS last
            FROM contexts LEFT JOIN extracts USING (context)
            WHERE origin != 'pulled' AND latest IS NOT last
                AND last >= ? + (SELECT min(sequence) FROM results WHERE context = contexts.context))");
        for (with(row, long_history); row.executeStep();) {
            outdated.emplace_back(row.getColumn(0).getInt64(), row.getColumn(1).getInt64());
        }
        for (const auto& [context, latest] : outdated) {
            if (const std::string key = std::to_string(context); is_long(database, key)) {
                execute(database, "INSERT OR REPLACE INTO extracts VALUES (?, ?, ?)", context, latest,
                        dump(extract_from(database, key)));
            }
        }
    });
}

} // namespace paretune::repo
