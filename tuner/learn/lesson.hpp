#pragma once

#include "tuner/learn/training.hpp"

namespace paretune::learn {

enum class Family { fixed, tree, ratio_tree, power_law };

struct Settings {
    std::size_t depth = 5;
    /// The only family to try, besides the fixed choice.
    std::optional<Family> family;
    std::optional<std::size_t> most_numbers;
    std::size_t folds = 10;
    /// The name of an input whose values are held out whole, to show how the selector does on values it never saw.
    std::string held_out_by;
    /// Deals the points into folds. The selector itself does not depend on it.
    std::uint64_t seed = 0;
};

/// One model on the ladder from small to large.
struct Rung {
    Family family = Family::fixed;
    /// A tree's depth limit, or a power law's terms.
    std::size_t level = 0;
    Selector selector;
};

/// Every model that the settings allow, fitted to `rows`. Any rows of one ground give the same families and levels.
std::vector<Rung> fit_ladder(const Ground& ground, Rows rows, const Settings& settings);

/// The rung with the least regret, plus the price of its numbers. `ladder` was fitted to `rows`, and no other point is
/// looked at.
std::size_t choose_rung(const Ground& ground, const Rows& rows, std::span<const Rung> ladder, const Settings& settings);

/// The fold of each of `rows`. Points with equal features share a fold, and each fold gets its share of each winner.
std::vector<std::size_t> deal_folds(const Ground& ground, const Rows& rows, const Settings& settings);

struct Split {
    Rows training;
    Rows held_out;
};

Split split(const Rows& rows, std::span<const std::size_t> folds, std::size_t fold);

struct Lesson {
    /// Fitted to all the points.
    std::vector<Rung> ladder;
    std::size_t chosen = 0;

    /// The single choice that does best with hindsight.
    std::size_t fixed = 0;
    Score fixed_score;

    /// 0 if the points cannot be parted, and then nothing is held out.
    std::size_t folds = 0;
    /// How many times the points were dealt into folds. The scores are over all the deals.
    std::size_t deals = 0;
    /// Of each rung.
    std::vector<Score> rung_scores;
    /// By deal, then by point. Each is by the selector that the other folds gave, its shortlist, features and rung
    /// included.
    std::vector<std::size_t> held_out_picks;
    Score held_out;

    const Selector& selector() const { return ladder[chosen].selector; }
};

/// Throws InputError if `held_out_by` names no feature that varies.
Lesson learn(const Problem& problem, const Settings& settings);

/// The lowest regret wins, as in `choose_rung`, but on points that the rungs may have been fitted to.
std::size_t best_fitting_rung(const Ground& ground, const Rows& rows, std::span<const Rung> ladder,
                              const Settings& settings);

/// The same selector, without the cross-validation.
Selector fit_selector(const Problem& problem, const Settings& settings);

} // namespace paretune::learn
