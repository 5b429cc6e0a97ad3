#include "tuner/learn/selector.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

namespace paretune::learn {

Fraction product_at(std::span<const Factor> factors, std::span<const Feature> features, std::size_t point) {
    Fraction product;
    for (const Factor& factor : factors) {
        for (int left = std::abs(factor.power); left > 0; --left) {
            (factor.power > 0 ? product.above : product.below) *= features[factor.feature].values[point];
        }
    }
    return product;
}

std::size_t Selector::prefer(std::span<const Feature> features, std::size_t point) const {
    if (const Tree* tree = std::get_if<Tree>(&model)) {
        const Tree::Node* node = &tree->nodes.front();
        while (!node->is_leaf()) {
            node = &tree->nodes[node->is_low(features, point) ? node->low : node->high];
        }
        return node->choice;
    }
    const auto& law = std::get<PowerLaw>(model);
    std::size_t best = 0;
    double lowest = 0;
    for (std::size_t rival = 0; rival < law.weights.size(); ++rival) {
        double sum = law.weights[rival].front();
        for (std::size_t term = 0; term < law.terms.size(); ++term) {
            const double value = features[law.terms[term].feature].values[point];
            sum += law.weights[rival][term + 1] *
                   (law.terms[term].is_logarithm ? std::log2(std::max(value, least_argument)) : value);
        }
        if (sum < lowest) {
            lowest = sum;
            best = rival + 1;
        }
    }
    return law.choices[best];
}

std::size_t Selector::pick(const Problem& problem, std::size_t point) const {
    const auto is_allowed = [costs = problem.costs_at(point)](std::size_t choice) {
        return costs[choice] != forbidden;
    };
    if (const std::size_t choice = prefer(problem.features, point); is_allowed(choice)) {
        return choice;
    }
    const auto fallback = std::ranges::find_if(fallbacks, is_allowed);
    return fallback == fallbacks.end() ? no_choice : *fallback;
}

std::vector<std::size_t> Selector::picks(const Problem& problem) const {
    std::vector<std::size_t> all(problem.points());
    for (std::size_t point = 0; point < all.size(); ++point) {
        all[point] = pick(problem, point);
    }
    return all;
}

std::size_t Selector::numbers() const {
    if (const PowerLaw* law = std::get_if<PowerLaw>(&model)) {
        return std::max<std::size_t>(law->weights.size() * (law->terms.size() + 1), 1);
    }
    std::size_t count = 0;
    for (const Tree::Node& node : std::get<Tree>(model).nodes) {
        count += 1 + node.factors.size();
    }
    return count;
}

std::vector<std::size_t> Selector::features() const {
    std::set<std::size_t> read;
    if (const PowerLaw* law = std::get_if<PowerLaw>(&model)) {
        std::ranges::transform(law->terms, std::inserter(read, read.end()), &PowerLaw::Term::feature);
    } else {
        for (const Tree::Node& node : std::get<Tree>(model).nodes) {
            std::ranges::transform(node.factors, std::inserter(read, read.end()), &Factor::feature);
        }
    }
    return {read.begin(), read.end()};
}

double rounded(double value, int digits) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr;
    std::from_chars(text.data(), end, value);
    return value;
}

} // namespace paretune::learn
