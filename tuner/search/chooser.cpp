#include "tuner/search/chooser.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::search {
namespace {

constexpr float high_aim = 0.25F;
constexpr int most_climbs = 3;
constexpr std::size_t leaders_per_objective = 3;
constexpr std::size_t mutants_per_choice = 48;
constexpr std::size_t randoms_per_choice = 16;

} // namespace

std::optional<space::Point> Chooser::choose(const Trials& trials) {
    for (; seen_ < trials.size(); ++seen_) {
        pool_.close(trials[seen_]->point);
    }
    // Expected improvement polishes a local peak for too long, so two choices in three aim well above it.
    model_.update(trials, trials.size() % 3 == 0 ? 0 : high_aim);
    refresh_pool();

    worth_.clear();
    std::optional<std::size_t> best;
    for (int climb = 0; climb < most_climbs && worth_.size() < pool_.size(); ++climb) {
        appraise(best);
        if (best) {
            pool_.add_neighbours(pool_.point(*best));
        }
    }
    return best ? std::optional(pool_.point(*best)) : std::nullopt;
}

void Chooser::refresh_pool() {
    if (pool_.is_crowded()) {
        pool_.thin(worth_);
        model_.forget_candidates();
    }
    const Trials leaders = ranked(problem_, model_.trials());
    const std::vector<float> chances = model_.indifference();
    const std::size_t count = std::min(leaders.size(), leaders_per_objective * problem_.maximize.size());
    for (const Trial* leader : std::span(leaders).first(count)) {
        pool_.add_neighbours(leader->point);
        pool_.add_mutants(leader->point, chances, mutants_per_choice / count);
    }
    pool_.add_random(randoms_per_choice);
}

void Chooser::appraise(std::optional<std::size_t>& best) {
    // The leaning towards powers of two fades as results come in.
    const float lean = 8 / static_cast<float>(std::max<std::size_t>(seen_, 6));
    std::vector<std::vector<Belief>> beliefs(pool_.features().blocks());
    std::vector<std::size_t> open;
    for (std::size_t block = worth_.size() / lane_count; block < beliefs.size(); ++block) {
        beliefs[block] = model_.predict(pool_.features(), block);
        const Lanes promise = model_.promise(beliefs[block]);
        for (std::size_t index = worth_.size(); index < std::min(pool_.size(), (block + 1) * lane_count); ++index) {
            worth_.push_back(promise[index % lane_count] * std::exp(-lean * pool_.oddness(index)));
            if (pool_.is_open(index)) {
                open.push_back(index);
            }
        }
    }
    if (problem_.acceptable) {
        std::ranges::stable_sort(open, std::greater(), [&](std::size_t index) { return worth_[index]; });
    }
    for (const std::size_t index : open) {
        const auto leads = [&] { return !best || worth_[index] > worth_[*best]; };
        // Requirements only ever lower the worth, and are dear to test.
        if (problem_.acceptable && leads()) {
            worth_[index] *= model_.acceptance(pool_.point(index), beliefs[index / lane_count], index % lane_count);
        }
        if (leads()) {
            best = index;
        }
    }
}

} // namespace paretune::search
