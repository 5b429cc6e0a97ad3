#include "tuner/campaign/suggestion.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

/// Many may fall to the local program's value lists and requirements.
constexpr std::size_t solutions_considered = 64;

/// One for each workload; none if any workload has no results at this distance.
std::vector<repo::Board> boards_at(const repo::Store& store, std::span<const repo::StoredContext> contexts,
                                   const Subject& subject, Relatives& relatives, Kinship kinship,
                                   std::set<std::string>& devices) {
    const program::Objective& objective = subject.goal.objectives().front();
    std::vector<repo::Board> boards;
    for (const repo::Context& own : subject.contexts("", {})) {
        std::vector<repo::StoredContext> kin;
        for (const repo::StoredContext& one : contexts) {
            if (one.context.same_inputs(own) && relatives.kinship(one.context.platform) == kinship) {
                kin.push_back(one);
                devices.insert(one.context.platform.device);
            }
        }
        if (kin.empty()) {
            return {};
        }
        boards.push_back(rank_together(store, kin, {objective.metric, objective.maximize, solutions_considered}));
    }
    return boards;
}

/// Its metrics, if it worked on this board and meets the requirements.
std::optional<Metrics> vet(const repo::Store& store, const Subject& subject, const repo::Board& board,
                           const Bindings& config) {
    const auto solution = std::ranges::find(board.solutions, config, &repo::Solution::config);
    const auto found =
        solution == board.solutions.end() || solution->ratio == 0 ? std::nullopt : store.find(solution->id);
    if (!found) {
        return std::nullopt;
    }
    Metrics metrics = subject.goal.derive(found->results.front().metrics, config, board.context.sizes);
    return subject.goal.accepts(metrics, config, board.context.sizes) ? std::optional(metrics) : std::nullopt;
}

} // namespace

std::vector<Suggestion> suggest_from(const repo::Store& store, std::span<const repo::StoredContext> contexts,
                                     const Subject& subject, Relatives& relatives, const SuggestionLimits& limits) {
    std::vector<Suggestion> suggestions;
    std::set<Bindings> seen;
    std::optional<Suggestion> untuned;
    for (const Kinship kinship : {Kinship::device, Kinship::architecture, Kinship::vendor, Kinship::none}) {
        if (kinship > limits.farthest || suggestions.size() == limits.most) {
            break;
        }
        std::set<std::string> devices;
        const std::vector<repo::Board> boards = boards_at(store, contexts, subject, relatives, kinship, devices);
        if (boards.empty()) {
            continue;
        }
        // A board with nothing but the default may have been benchmarked and not yet tuned, so it is the last resort.
        const bool is_tuned = boards.front().solutions.size() > 1;
        for (const repo::Solution& solution : boards.front().solutions) {
            // What failed on a near relative is not revived by a distant one.
            if (!subject.space.find(solution.config) ||
                (is_tuned ? !seen.insert(solution.config).second : seen.contains(solution.config))) {
                continue;
            }
            const auto is_vetted = [&](const repo::Board& board) {
                return vet(store, subject, board, solution.config).has_value();
            };
            if (std::optional<Metrics> metrics = vet(store, subject, boards.front(), solution.config);
                metrics && std::ranges::all_of(boards | std::views::drop(1), is_vetted)) {
                Suggestion found{solution, std::move(*metrics), kinship, devices};
                if (is_tuned) {
                    suggestions.push_back(std::move(found));
                } else if (!untuned) {
                    untuned = std::move(found);
                }
            }
            if (suggestions.size() == limits.most) {
                break;
            }
        }
    }
    return suggestions.empty() && untuned ? std::vector{*untuned} : suggestions;
}

std::vector<repo::StoredContext> contexts_of_version(const repo::Store& store, const program::Program& program) {
    std::vector<repo::StoredContext> found = store.contexts({.fingerprint = program.fingerprint});
    if (!found.empty() || !std::holds_alternative<program::CommandBody>(program.body) ||
        !store.contexts({.program = program.name, .origin = repo::Origin::Kind::local}).empty()) {
        return found;
    }
    found = store.contexts({.program = program.name, .origin = repo::Origin::Kind::pulled});
    std::map<std::string, std::set<std::string>> contributors;
    for (const repo::StoredContext& one : found) {
        contributors[one.context.fingerprint].insert(one.context.origin.source);
    }
    const auto commonest = std::ranges::max_element(contributors, {}, [](auto& entry) { return entry.second.size(); });
    std::erase_if(found, [&](const repo::StoredContext& one) { return one.context.fingerprint != commonest->first; });
    return found;
}

} // namespace paretune::campaign
