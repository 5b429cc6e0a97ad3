#pragma once

#include "tuner/learn/training.hpp"

namespace paretune::learn {

struct TreeSettings {
    std::size_t depth = 4;
    /// Whether a question may be about a product of powers of features.
    bool products = false;
    /// As textbook CART does: splits whatever is impure, halfway between two values. Otherwise a split must be able to
    /// pay, and a threshold is a short number near the geometric mean.
    bool is_textbook = false;
};

/// Grows greedily, by Gini impurity with each point weighted by what a wrong choice costs there.
Tree grow_tree(const Training& training, const TreeSettings& settings);

/// `tree` down to `depth`, without the questions that do not pay for the numbers that they store.
Tree pruned(const Tree& tree, std::size_t depth);

} // namespace paretune::learn
