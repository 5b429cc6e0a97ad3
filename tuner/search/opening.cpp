#include "tuner/search/opening.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace paretune::search {
namespace {

/// Each pick adds most to the sum, over the other devices, of the best score among the picks.
std::vector<space::Point> pick_portfolio(const Transfer& transfer) {
    constexpr std::size_t most_picks = 3;
    std::vector<std::vector<float>> scores;
    for (const space::Point& point : transfer.favourites()) {
        const Features features = transfer.features(point);
        scores.emplace_back();
        for (const std::size_t hint : transfer.objective_hints()) {
            scores.back().push_back(features[hint]);
        }
    }
    std::vector<float> reached(transfer.objective_hints().size(), -1);
    const auto gain = [&](const std::vector<float>& score) {
        float sum = 0;
        for (std::size_t hint = 0; hint < reached.size(); ++hint) {
            sum += std::max(0.F, score[hint] - reached[hint]);
        }
        return sum;
    };
    std::vector<space::Point> picks;
    while (picks.size() < most_picks) {
        const auto best = std::ranges::max_element(scores, {}, gain);
        if (best == scores.end() || gain(*best) <= 0) {
            break;
        }
        picks.insert(picks.begin(), transfer.favourites()[best - scores.begin()]);
        std::ranges::transform(reached, *best, reached.begin(), std::ranges::max);
    }
    return picks;
}

} // namespace

Opening::Opening(const Problem& problem, const Transfer& transfer, const Ledger& ledger, Random& random)
    : space_(problem.space), encoding_(transfer.encoding()), ledger_(ledger), random_(random),
      portfolio_(pick_portfolio(transfer)) {}

std::optional<space::Point> Opening::from_other_devices() {
    std::erase_if(portfolio_, [&](const space::Point& point) { return ledger_.is_taken(point); });
    return portfolio_.empty() ? std::nullopt : std::optional(portfolio_.back());
}

std::optional<space::Point> Opening::far_from(const Trials& trials) {
    constexpr int draws = 64;
    // If this many have taught nothing, the leaning may be to blame.
    constexpr std::size_t leaning_trials = 12;
    const double lean = trials.size() < leaning_trials ? 2 : 0;

    FeatureTable latest;
    for (const Trial* trial : std::span(trials).last(std::min(trials.size(), lane_count))) {
        latest.push(encoding_.features(trial->point));
    }
    std::optional<space::Point> best;
    double most = -std::numeric_limits<double>::infinity();
    for (int draw = 0; draw < draws; ++draw) {
        std::optional<space::Point> point = space_.sample(random_);
        if (!point) {
            break;
        }
        // The logarithm of the point's chance plus Gumbel noise: the largest is a draw with these chances.
        double key = -lean * encoding_.oddness(*point) - std::log(-std::log1p(-random_.uniform()));
        if (!trials.empty()) {
            const Lanes distance =
                compare(encoding_.prior().centre.terms, encoding_.features(*point), latest.block(0)).distance;
            key += 3 * std::log(std::ranges::min(std::span(distance).first(latest.size())));
        }
        if (key > most && !ledger_.is_taken(*point)) {
            most = key;
            best = std::move(point);
        }
    }
    return best;
}

} // namespace paretune::search
