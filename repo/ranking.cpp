#include "repo/ranking.hpp"

#include "repo/rows.hpp"
#include "repo/votes.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

namespace paretune::repo {
namespace {

/// Less than this may be noise.
constexpr double least_gain = 1.03;

/// However many contributors share a board, each may have this many solutions on it that nobody else has tried.
constexpr std::size_t least_nominations = 3;

struct Vote {
    std::size_t contributor;
    const Comparison* comparison;
};

struct Candidate {
    /// One for each contributor, in their order.
    std::vector<Vote> votes;
    Solution solution;

    const std::string& config() const { return votes.front().comparison->config; }
};

template <typename T>
T lower_median(std::vector<T> values) {
    const auto middle = values.begin() + (values.size() - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// Keeps the median of each contributor's votes, which must stand together.
void keep_one_each(std::vector<Vote>& votes, double Comparison::* figure) {
    auto kept = votes.begin();
    for (auto first = votes.begin(); first != votes.end();) {
        const auto last =
            std::find_if(first, votes.end(), [&](auto& one) { return one.contributor != first->contributor; });
        const auto middle = first + (last - first - 1) / 2;
        std::ranges::nth_element(first, middle, last, {}, [&](const Vote& vote) { return vote.comparison->*figure; });
        *kept++ = *middle;
        first = last;
    }
    votes.erase(kept, votes.end());
}

/// All but the configuration.
Solution tally(std::span<const Vote> votes, const std::set<std::size_t>& failed) {
    std::vector<const Comparison*> working;
    std::vector<double> values;
    for (const Vote& vote : votes) {
        values.push_back(vote.comparison->value);
        if (!failed.contains(vote.contributor)) {
            working.push_back(vote.comparison);
        }
    }
    std::ranges::sort(working, {}, &Comparison::ratio);
    Solution solution{
        .value = lower_median(std::move(values)), .votes = working.size() + failed.size(), .failures = failed.size()};
    const std::size_t middle = (solution.votes - 1) / 2;
    const Comparison* shown =
        working.empty() ? votes.front().comparison : working[middle - std::min(middle, failed.size())];
    solution.id = shown->id;
    solution.ratio = middle < failed.size() ? 0 : shown->ratio;
    solution.worst = working.empty() ? 0 : working.front()->ratio;
    const auto gains = std::ranges::count_if(working, [](const Comparison* one) { return one->ratio > least_gain; });
    solution.confirmations = std::max<std::size_t>(gains, 1) - 1;
    return solution;
}

/// Greater is better. Failures can only lower it.
std::pair<bool, double> merit(const Solution& solution) {
    return {solution.confirmations > 0 && solution.ratio > least_gain, solution.ratio};
}

/// The votes of one board's contributors.
class Poll {
public:
    Poll(Votes& votes, std::vector<const StoredContext*> contexts) : votes_(votes) {
        board_.context = contexts.back()->context;
        const auto who = [](const StoredContext* one) {
            return std::tie(one->context.origin.kind, one->context.origin.source);
        };
        std::ranges::stable_sort(contexts, {}, who);
        for (std::size_t n = 0; n < contexts.size(); ++n) {
            board_.contributors += n == 0 || who(contexts[n]) != who(contexts[n - 1]) ? 1 : 0;
            const std::size_t contributor = board_.contributors - 1;
            board_.keys.push_back(contexts[n]->key);
            contributor_of_[contexts[n]->key] = contributor;
            for (const Comparison& comparison : comparisons_.emplace_back(votes.comparisons(contexts[n]->key))) {
                by_config_[comparison.config].push_back({contributor, &comparison});
                if (comparison.is_baseline) {
                    defaults_.push_back({contributor, &comparison});
                }
            }
        }
    }

    Board count(std::size_t most_solutions) && {
        if (!defaults_.empty()) {
            keep_one_each(defaults_, &Comparison::value);
            board_.default_value = tally(defaults_, {}).value;
        }
        std::vector<std::size_t> nominations(board_.contributors);
        const std::size_t most_nominations = std::max(least_nominations, most_solutions / board_.contributors);
        std::vector<Solution>& chosen = board_.solutions;
        for (const Candidate& candidate : candidates()) {
            if (chosen.size() == most_solutions &&
                (chosen.empty() || merit(chosen.back()) >= merit(candidate.solution))) {
                break;
            }
            const Vote& first = candidate.votes.front();
            if (candidate.votes.size() == 1 && !first.comparison->is_baseline &&
                ++nominations[first.contributor] > most_nominations) {
                continue;
            }
            Solution solution = tally(candidate.votes, failed_for(candidate));
            solution.config = bindings_in(candidate.config());
            const auto place = std::ranges::upper_bound(chosen, merit(solution), std::greater(), merit);
            chosen.insert(place, std::move(solution));
            chosen.resize(std::min(chosen.size(), most_solutions));
        }
        return std::move(board_);
    }

private:
    /// Best first, as if nothing had failed, so that failures need to be looked up only for the top.
    std::vector<Candidate> candidates() {
        std::vector<Candidate> all;
        for (std::vector<Vote>& votes : by_config_ | std::views::values) {
            keep_one_each(votes, &Comparison::ratio);
            Solution solution = tally(votes, {});
            all.push_back({std::move(votes), std::move(solution)});
        }
        std::ranges::sort(all, [](const Candidate& a, const Candidate& b) {
            return merit(a.solution) != merit(b.solution) ? merit(a.solution) > merit(b.solution)
                                                          : a.config() < b.config();
        });
        return all;
    }

    std::set<std::size_t> failed_for(const Candidate& candidate) {
        std::set<std::size_t> failed;
        for (const Failure& failure : votes_.failures(candidate.config())) {
            const auto found = contributor_of_.find(failure.context);
            // Whoever timed it in a trial has shown that a missed deadline was too short.
            if (found != contributor_of_.end() &&
                !(failure.is_timeout &&
                  std::ranges::binary_search(candidate.votes, found->second, {}, &Vote::contributor))) {
                failed.insert(found->second);
            }
        }
        return failed;
    }

    Votes& votes_;
    Board board_;
    std::unordered_map<std::int64_t, std::size_t> contributor_of_;
    std::deque<std::vector<Comparison>> comparisons_;
    std::unordered_map<std::string_view, std::vector<Vote>> by_config_;
    std::vector<Vote> defaults_;
};

auto inputs_of(const Context& context) {
    return std::tie(context.fingerprint, context.dataset_hash, context.sizes);
}

auto board_of(const Context& context) {
    return std::tuple_cat(inputs_of(context), std::tie(context.platform.device, context.platform.driver));
}

std::vector<Board> count_votes(const Store& store, std::vector<std::vector<const StoredContext*>> groups,
                               const RankingQuery& query) {
    std::vector<Board> boards;
    naming_failures(store.file(), read_remedy, [&] {
        const Snapshot snapshot(store.database());
        Votes votes(store, query);
        for (std::vector<const StoredContext*>& group : groups) {
            boards.push_back(Poll(votes, std::move(group)).count(query.most_solutions));
        }
    });
    return boards;
}

} // namespace

std::vector<Board> rank(const Store& store, std::span<const StoredContext> contexts, const RankingQuery& query) {
    std::map<decltype(board_of(std::declval<const Context&>())), std::size_t> places;
    std::vector<std::vector<const StoredContext*>> groups;
    for (const StoredContext& stored : contexts) {
        const auto [place, is_new] = places.try_emplace(board_of(stored.context), groups.size());
        (is_new ? groups.emplace_back() : groups[place->second]).push_back(&stored);
    }
    std::vector<Board> boards = count_votes(store, std::move(groups), query);
    const auto cost = [&](const Board& board) {
        return board.solutions.empty() ? std::numeric_limits<double>::infinity()
                                       : (query.maximize ? -1 : 1) * board.solutions.front().value;
    };
    std::ranges::stable_sort(boards, [&](const Board& a, const Board& b) {
        return inputs_of(a.context) != inputs_of(b.context) ? inputs_of(a.context) < inputs_of(b.context)
                                                            : cost(a) < cost(b);
    });
    return boards;
}

Board rank_together(const Store& store, std::span<const StoredContext> contexts, const RankingQuery& query) {
    std::vector<const StoredContext*> group;
    std::ranges::transform(contexts, std::back_inserter(group), [](const StoredContext& one) { return &one; });
    return std::move(count_votes(store, {std::move(group)}, query).front());
}

} // namespace paretune::repo
