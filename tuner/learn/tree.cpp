#include "tuner/learn/tree.hpp"

#include "tuner/learn/cut.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace paretune::learn {
namespace {

/// The number with the fewest digits in the middle of the gap. Sizes grow by factors, so that middle is geometric.
double short_threshold(double below, double above) {
    const auto at = [&](double share) {
        return below > 0 ? below * std::pow(above / below, share) : std::lerp(below, above, share);
    };
    for (int digits = 1; digits < 17; ++digits) {
        if (const double value = rounded(at(0.5), digits); value >= at(0.4) && value <= at(0.6) && value < above) {
            return std::max(value, below);
        }
    }
    return below;
}

class Grower {
public:
    Grower(const Training& training, const TreeSettings& settings)
        : training_(training), settings_(settings), cutter_(training, settings.products) {}

    Tree grow() && {
        Rows rows = training_.rows;
        add_node(rows, settings_.depth);
        return std::move(tree_);
    }

private:
    std::size_t add_node(std::span<std::uint32_t> rows, std::size_t depth) {
        const std::vector<double> totals = total_regrets(training_, rows);
        const auto best = std::ranges::min_element(totals);
        Tree::Node node{.choice = training_.choices[best - totals.begin()], .points = rows.size(), .regret = *best};
        const std::size_t index = tree_.nodes.size();
        tree_.nodes.push_back(node);
        const double worthwhile =
            settings_.is_textbook ? 0 : 3 * price_of_number * static_cast<double>(training_.rows.size());
        const std::optional<Cut> cut = depth > 0 && *best > worthwhile ? cutter_.best_cut(rows, totals) : std::nullopt;
        if (!cut) {
            return index;
        }
        node.factors = cut->factors;
        node.threshold =
            settings_.is_textbook ? std::midpoint(cut->below, cut->above) : short_threshold(cut->below, cut->above);
        const auto is_low = [&](std::uint32_t point) { return node.is_low(training_.ground.problem.features, point); };
        const std::size_t low = std::ranges::stable_partition(rows, is_low).begin() - rows.begin();
        if (low > 0 && low < rows.size()) {
            node.low = add_node(rows.first(low), depth - 1);
            node.high = add_node(rows.subspan(low), depth - 1);
            tree_.nodes[index] = std::move(node);
        }
        return index;
    }

    const Training& training_;
    const TreeSettings& settings_;
    Cutter cutter_;
    Tree tree_;
};

/// Copies what pays of the branch at `index`, and returns its regret plus the price of its numbers.
double copy_paying(const Tree& from, std::size_t index, std::size_t depth, double price, Tree& to) {
    Tree::Node node = from.nodes[index];
    const std::size_t place = to.nodes.size();
    to.nodes.push_back({.choice = node.choice, .points = node.points, .regret = node.regret});
    const double as_leaf = node.regret + price;
    if (node.is_leaf() || depth == 0) {
        return as_leaf;
    }
    double as_branch = price * static_cast<double>(1 + node.factors.size());
    for (std::size_t* child : {&node.low, &node.high}) {
        const std::size_t source = std::exchange(*child, to.nodes.size());
        as_branch += copy_paying(from, source, depth - 1, price, to);
    }
    if (as_leaf <= as_branch) {
        to.nodes.resize(place + 1);
        return as_leaf;
    }
    to.nodes[place] = std::move(node);
    return as_branch;
}

} // namespace

Tree grow_tree(const Training& training, const TreeSettings& settings) {
    return Grower(training, settings).grow();
}

Tree pruned(const Tree& tree, std::size_t depth) {
    Tree result;
    copy_paying(tree, 0, depth, price_of_number * static_cast<double>(tree.nodes.front().points), result);
    return result;
}

} // namespace paretune::learn
