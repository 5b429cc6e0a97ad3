#include "repo/web/overview.hpp"

#include "repo/ranking.hpp"
#include "repo/rows.hpp"
#include "repo/web/json_text.hpp"
#include "repo/web/selection.hpp"

#include <algorithm>
#include <set>

namespace paretune::web {
namespace {

using fmt::to_string;

std::string edition_json(const Edition& edition, const repo::Context& context) {
    return json_object({{"version", json_of(edition.fingerprint)},
                        {"input", json_of(edition.input)},
                        {"dataset", json_of(context.dataset)},
                        {"dataset_hash", json_of(context.dataset_hash)},
                        {"sizes", json_of(context.sizes)},
                        {"contributors", to_string(edition.contributors)}});
}

/// The metrics of the latest successes in a few contexts.
std::set<std::string> latest_metrics(const repo::Store& store, std::span<const std::int64_t> keys) {
    constexpr std::size_t most_contexts = 50;
    SQLite::Statement row(store.database(), "SELECT key FROM (SELECT metrics FROM results WHERE context = ? ORDER BY "
                                            "sequence DESC LIMIT 5), json_each(metrics)");
    std::set<std::string> metrics{"time"};
    for (const std::int64_t key : keys.first(std::min(keys.size(), most_contexts))) {
        row.bind(1, key);
        while (row.executeStep()) {
            metrics.insert(row.getColumn(0));
        }
        row.reset();
    }
    return metrics;
}

std::string solution_json(const repo::Solution& solution) {
    return json_object({{"id", json_of(solution.id)},
                        {"config", json_of(solution.config)},
                        {"ratio", json_number(solution.ratio)},
                        {"worst", json_number(solution.worst)},
                        {"value", json_number(solution.value)},
                        {"votes", to_string(solution.votes)},
                        {"confirmations", to_string(solution.confirmations)},
                        {"failures", to_string(solution.failures)}});
}

std::string board_json(const repo::Board& board) {
    return json_object({{"platform", json_of(board.context.platform)},
                        {"contributors", to_string(board.contributors)},
                        {"default_value", json_number(board.default_value)},
                        {"solutions", json_list(board.solutions, solution_json)}});
}

} // namespace

Page programs(const repo::Store& store, const Parameters& /*parameters*/) {
    SQLite::Statement row(store.database(), R"(
        WITH counted AS MATERIALIZED (
            SELECT program, fingerprint, source, platform ->> 'device' AS device,
                   (SELECT count(*) FROM results WHERE results.context = contexts.context) AS results
            FROM contexts WHERE origin = 'pulled')
        SELECT json_object('name', program, 'versions', count(DISTINCT fingerprint), 'devices', count(DISTINCT device),
                           'contributors', count(DISTINCT source), 'results', sum(results))
        FROM counted WHERE results > 0 GROUP BY program ORDER BY count(DISTINCT source) DESC, program)");
    std::vector<std::string> found;
    while (row.executeStep()) {
        found.push_back(row.getColumn(0));
    }
    return json_page(json_object({{"programs", json_list(found, std::identity())}}));
}

Page program(const repo::Store& store, const Parameters& parameters) {
    const std::vector<Edition> editions = editions_of(store, parameters);
    const Edition& chosen = chosen_edition(editions, parameters);

    // An edition is labelled by whoever shared it first.
    std::vector<std::int64_t> firsts;
    std::ranges::transform(editions, std::back_inserter(firsts), [](const Edition& one) { return one.keys.front(); });
    const std::vector<repo::StoredContext> labels = contexts_at(store, firsts);
    const auto labelled = [&](const Edition& one) { return edition_json(one, labels[&one - editions.data()].context); };

    std::set<std::string> devices;
    std::map<std::string, std::string> nicknames;
    for (const auto& [key, context] : contexts_at(store, chosen.keys)) {
        devices.insert(context.platform.device);
        nicknames.try_emplace(context.origin.source, context.origin.nickname);
    }
    const auto contributor = [](const auto& one) {
        return json_object({{"source", json_of(one.first)}, {"nickname", json_of(one.second)}});
    };
    return json_page(json_object({{"name", json_of(labels.front().context.program)},
                                  {"editions", json_list(editions, labelled)},
                                  {"edition", labelled(chosen)},
                                  {"devices", json_texts(devices)},
                                  {"contributors", json_list(nicknames, contributor)},
                                  {"metrics", json_texts(latest_metrics(store, chosen.keys))}}));
}

Page leaderboard(const repo::Store& store, const Parameters& parameters) {
    const std::string lower = value_of(parameters, "minimize");
    const std::string higher = value_of(parameters, "maximize");
    if (!lower.empty() && !higher.empty()) {
        throw Refusal(bad_request, "a leaderboard ranks by one metric; give minimize or maximize, not both");
    }
    const repo::RankingQuery query{.metric = lower.empty() && higher.empty() ? "time" : lower + higher,
                                   .maximize = !higher.empty()};
    const std::vector<repo::Board> boards =
        repo::rank(store, contexts_at(store, selected_keys(store, parameters)), query);
    return json_page(json_object({{"metric", json_of(query.metric)},
                                  {"maximize", json_boolean(query.maximize)},
                                  {"boards", json_list(boards, board_json)}}));
}

} // namespace paretune::web
