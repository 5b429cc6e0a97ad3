#pragma once

#include "tuner/learn/problem.hpp"

namespace paretune::learn {

struct Factor {
    std::size_t feature = 0;
    int power = 1;
    bool operator==(const Factor&) const = default;
};

/// A product of powers of features, kept as a fraction so that nothing is divided by zero.
struct Fraction {
    double above = 1;
    double below = 1;
};

Fraction product_at(std::span<const Factor> factors, std::span<const Feature> features, std::size_t point);

/// The root is the first node.
struct Tree {
    struct Node {
        /// None for a leaf.
        std::vector<Factor> factors;
        double threshold = 0;
        /// Where a product up to the threshold leads, and where a larger one does.
        std::size_t low = 0;
        std::size_t high = 0;
        /// The best choice for the points that came here in training, their number and its summed regret on them.
        std::size_t choice = 0;
        std::size_t points = 0;
        double regret = 0;

        bool is_leaf() const { return factors.empty(); }
        bool is_low(std::span<const Feature> features, std::size_t point) const {
            const Fraction product = product_at(factors, features, point);
            return product.above <= threshold * product.below;
        }
    };
    std::vector<Node> nodes;
};

/// Gives each choice a score that is linear in the logarithms of the features, and takes the lowest. A score is roughly
/// log2 of that choice's cost over the first one's, near the points where the two are level.
struct PowerLaw {
    struct Term {
        std::size_t feature = 0;
        /// False for a feature that is not always positive, which then counts as it is.
        bool is_logarithm = true;
    };
    std::vector<Term> terms;
    std::vector<std::size_t> choices;
    /// For each choice but the first, whose score is 0: a constant, then a weight for each term.
    std::vector<std::vector<double>> weights;
};

/// Logarithms are taken of at least this.
inline constexpr double least_argument = 0x1p-100;

struct Selector {
    std::variant<Tree, PowerLaw> model;
    /// Where the model's choice is forbidden, the first of these that is not.
    std::vector<std::size_t> fallbacks;

    /// What the model alone says.
    std::size_t prefer(std::span<const Feature> features, std::size_t point) const;
    std::size_t pick(const Problem& problem, std::size_t point) const;
    std::vector<std::size_t> picks(const Problem& problem) const;

    /// How many numbers it stores: one for each leaf, threshold, factor, constant and weight.
    std::size_t numbers() const;

    /// The features that it reads, in order.
    std::vector<std::size_t> features() const;
};

/// `value` to so many significant digits, so that a model is exactly what is printed.
double rounded(double value, int digits);

} // namespace paretune::learn
