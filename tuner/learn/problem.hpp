#pragma once

#include "support/scalar.hpp"

#include <limits>
#include <span>
#include <vector>

namespace paretune::learn {

/// A number that is known at run time.
struct Feature {
    /// The input that it comes from.
    std::string name;
    /// Given for an input that is text: the feature is then 1 where the input is this, and 0 elsewhere.
    std::optional<std::string> level;
    /// One for each point.
    std::vector<double> values;
    /// Constraints may read it, but no model does.
    bool is_ignored = false;
};

struct Choice {
    std::string name;
    Bindings config;
};

/// The cost of a choice that has not been measured at a point, and of one that a constraint rules out there.
inline constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();
inline constexpr double forbidden = std::numeric_limits<double>::infinity();

/// What a selector gives where all that it knows is forbidden.
inline constexpr std::size_t no_choice = std::numeric_limits<std::size_t>::max();

/// What each choice costs at each point. Costs are positive, and every point has at least one.
struct Problem {
    std::vector<Feature> features;
    std::vector<Choice> choices;
    /// By point, then by choice.
    std::vector<double> costs;
    /// The last resort: the program's default, if that is a choice.
    std::size_t safe = no_choice;

    std::size_t points() const { return choices.empty() ? 0 : costs.size() / choices.size(); }
    std::span<const double> costs_at(std::size_t point) const {
        return std::span(costs).subspan(point * choices.size(), choices.size());
    }
    /// The inputs that the features stand for.
    Bindings inputs_at(std::size_t point) const;
    /// The oracle's choice.
    std::size_t best_at(std::size_t point) const;

    /// What a choice is taken to cost where it was not measured: as much as the median choice there, and at least
    /// twice the best.
    double assumed_cost(std::size_t point) const;
};

/// The points of `problem` with the features and choices of `like`, so that a selector for that one applies. What else
/// is on offer at a point still counts for the oracle. Throws InputError if a feature in `needed` is missing.
Problem align(const Problem& problem, const Problem& like, std::span<const std::size_t> needed);

/// An integer if it is whole.
Scalar as_scalar(double value);

/// How picks compare with the oracle.
struct Score {
    std::size_t picks = 0;
    std::size_t errors = 0;
    /// Picks that count with their assumed cost.
    std::size_t assumed = 0;
    /// The picks' total cost over the oracle's, less 1.
    double time_lost = 0;
    /// The geometric mean and the largest of the same ratio at each point, less 1.
    double mean_slowdown = 0;
    double worst_slowdown = 0;

    double accuracy() const { return 1 - static_cast<double>(errors) / static_cast<double>(picks); }
};

/// `picks` has one for each point, once or several times over.
Score score(const Problem& problem, std::span<const std::size_t> picks);

} // namespace paretune::learn
