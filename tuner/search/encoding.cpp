#include "tuner/search/encoding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace paretune::search {
namespace {

// What each kind of feature is expected to do, were its parameter the only one.
constexpr Term switch_term{.weight = 1, .effect = 10};
constexpr Term choice_term{.is_label = true, .weight = 1, .effect = 5};
constexpr Term magnitude_term{.weight = 2, .effect = 10};
constexpr Term oddness_term{.weight = 1.2F, .effect = 10};
/// What one value of a number does that its neighbours do not.
constexpr Term quirk_term{.is_label = true, .weight = 0.16F};

/// Each value's place among them, from -0.5 to 0.5: by logarithm if all are positive, else by rank.
/// Empty unless all are numbers.
std::vector<float> magnitudes(const std::vector<Scalar>& values) {
    std::vector<std::pair<double, std::size_t>> sorted;
    for (const Scalar& value : values) {
        const auto number = to_number(value);
        if (!number || !std::isfinite(*number)) {
            return {};
        }
        sorted.emplace_back(*number, sorted.size());
    }
    std::ranges::sort(sorted);
    const double least = sorted.front().first;
    const double span = least > 0 ? std::log(sorted.back().first) - std::log(least) : 0;
    std::vector<float> result(values.size());
    for (std::size_t rank = 0; rank < sorted.size(); ++rank) {
        const double place = span > 0 ? (std::log(sorted[rank].first) - std::log(least)) / span
                                      : static_cast<double>(rank) / static_cast<double>(sorted.size() - 1);
        result[sorted[rank].second] = static_cast<float>(place - 0.5);
    }
    return result;
}

/// 1 for each value that is not a power of two. Empty unless all are positive integers, and of both kinds.
std::vector<float> odd_sizes(const std::vector<Scalar>& values) {
    std::vector<float> result;
    for (const Scalar& value : values) {
        const auto* size = std::get_if<std::int64_t>(&value);
        if (size == nullptr || *size < 1) {
            return {};
        }
        result.push_back(std::has_single_bit(static_cast<std::uint64_t>(*size)) ? 0 : 1);
    }
    return std::ranges::min(result) == std::ranges::max(result) ? std::vector<float>() : result;
}

} // namespace

Encoding::Encoding(const std::vector<space::Parameter>& parameters) : parameters_(parameters.size()) {
    float varying = 0;
    for (std::size_t parameter = 0; parameter < parameters.size(); ++parameter) {
        if (parameters[parameter].values.size() > 1) {
            describe(parameter, parameters[parameter].values);
            ++varying;
        }
    }
    // Two random points are then about equally alike, however many parameters there are.
    for (Term& term : prior_.centre.terms) {
        term.weight /= varying;
        term.effect /= varying;
    }
    prior_.centre.noise = 0.02F;
    // The more parameters there are, the fewer of them are likely to matter.
    prior_.inequality = std::max(1.F, std::log(varying / 4));
}

void Encoding::describe(std::size_t parameter, const std::vector<Scalar>& values) {
    std::vector<float> labels(values.size());
    std::iota(labels.begin(), labels.end(), -0.5F);
    std::vector<float> magnitude = values.size() > 2 ? magnitudes(values) : std::vector<float>();
    if (magnitude.empty()) {
        add({parameter, std::move(labels)}, values.size() > 2 ? choice_term : switch_term);
        return;
    }
    add({parameter, std::move(labels)}, quirk_term);
    add({parameter, std::move(magnitude)}, magnitude_term);
    if (std::vector<float> odd = odd_sizes(values); !odd.empty()) {
        odd_sizes_.push_back({parameter, odd});
        std::ranges::for_each(odd, [](float& value) { value -= 0.5F; });
        add({parameter, std::move(odd)}, oddness_term);
    }
}

void Encoding::add(Column column, Term term) {
    const bool continues = !columns_.empty() && columns_.back().parameter == column.parameter;
    prior_.groups.push_back(continues ? prior_.groups.back() : columns_.size());
    prior_.centre.terms.push_back(term);
    columns_.push_back(std::move(column));
}

Features Encoding::features(const space::Point& point) const {
    Features result(columns_.size());
    std::ranges::transform(columns_, result.begin(),
                           [&](const Column& column) { return column.by_value[point[column.parameter]]; });
    return result;
}

std::vector<float> Encoding::shares(const Covariance& covariance) const {
    std::vector<float> result(parameters_);
    float total = 0;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        const Term& term = covariance.terms[column];
        const float influence = term.weight + (term.is_label ? term.effect : term.effect / 2);
        result[columns_[column].parameter] += influence;
        total += influence;
    }
    std::ranges::for_each(result, [&](float& share) { share /= total; });
    return result;
}

float Encoding::oddness(const space::Point& point) const {
    float count = 0;
    for (const Column& column : odd_sizes_) {
        count += column.by_value[point[column.parameter]];
    }
    return count;
}

} // namespace paretune::search
