#include "tuner/learn/cut.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace paretune::learn {
namespace {

constexpr std::size_t most_factors = 5;
constexpr int highest_power = 3;
/// Products are sought on a sample, and their threshold on all the points.
constexpr std::size_t most_sampled_for_products = 1024;
constexpr std::size_t product_bins = 64;

double split_impurity(std::span<const double> low, std::span<const double> totals) {
    constexpr double tiny = 1e-12;
    double low_sum = 0;
    double high_sum = 0;
    for (std::size_t choice = 0; choice < totals.size(); ++choice) {
        low_sum += 1 / (low[choice] + tiny);
        high_sum += 1 / (std::max(totals[choice] - low[choice], 0.0) + tiny);
    }
    return 1 / low_sum + 1 / high_sum;
}

void add_regrets(std::span<double> sums, const float* regrets) {
    for (std::size_t choice = 0; choice < sums.size(); ++choice) {
        sums[choice] += regrets[choice];
    }
}

std::size_t count_factors(std::span<const int> powers) {
    return powers.size() - std::ranges::count(powers, 0);
}

/// A step of the search: all powers times `scale`, and then `change` added to one.
struct Move {
    int scale = 1;
    std::size_t axis = 0;
    int change = 0;
};

std::vector<Move> moves_from(std::span<const int> powers, std::span<const Ground::Axis> axes) {
    const std::size_t factors = count_factors(powers);
    const int largest = std::abs(std::ranges::max(powers, {}, [](int power) { return std::abs(power); }));
    std::vector<Move> moves;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const bool is_new = powers[axis] == 0;
        if (!axes[axis].is_positive || (is_new ? factors == most_factors : factors == 1)) {
            continue;
        }
        for (const int change : {1, -1, 2, -2}) {
            if (factors == 0 ? change == 1 : std::abs(powers[axis] + change) <= highest_power) {
                moves.push_back({1, axis, change});
            }
            if (is_new && largest == 1 && std::abs(change) == 1) {
                moves.push_back({2, axis, change});
            }
        }
    }
    return moves;
}

} // namespace

std::vector<double> total_regrets(const Training& training, std::span<const std::uint32_t> rows) {
    std::vector<double> totals(training.choices.size());
    for (const std::uint32_t point : rows) {
        add_regrets(totals, training.regrets_at(point));
    }
    return totals;
}

Cutter::Rough Cutter::scan(std::span<const std::uint32_t> rows, std::span<const double> totals, std::size_t bins,
                           auto bin_of) {
    const std::size_t width = totals.size();
    sums_.assign((bins + 1) * width, 0);
    std::array<bool, 256> is_occupied{};
    for (std::size_t at = 0; at < rows.size(); ++at) {
        const std::size_t bin = bin_of(at);
        is_occupied[bin] = true;
        add_regrets({&sums_[bin * width], width}, training_.regrets_at(rows[at]));
    }
    const std::span low(&sums_[bins * width], width);
    Rough best;
    for (std::size_t bin = 0, previous = bins; bin < bins; ++bin) {
        if (!is_occupied[bin]) {
            continue;
        }
        if (const double impurity = previous == bins ? forbidden : split_impurity(low, totals);
            impurity < best.impurity) {
            best = {impurity, previous, bin};
        }
        std::transform(low.begin(), low.end(), &sums_[bin * width], low.begin(), std::plus<>());
        previous = bin;
    }
    return best;
}

// Only the points in the two bins beside the rough boundary are sorted.
std::optional<Cut> Cutter::sharpen(std::vector<Factor> factors, std::span<const std::uint32_t> rows,
                                   std::span<const double> totals, const Rough& rough, auto bin_of) const {
    std::vector<double> low(totals.size());
    std::vector<std::pair<double, std::uint32_t>> near;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        if (const std::size_t bin = bin_of(at); bin < rough.low) {
            add_regrets(low, training_.regrets_at(rows[at]));
        } else if (bin <= rough.high) {
            const Fraction product = product_at(factors, training_.ground.problem.features, rows[at]);
            if (!std::isfinite(product.above) || !std::isnormal(product.below)) {
                return std::nullopt;
            }
            near.emplace_back(product.above / product.below, rows[at]);
        }
    }
    std::ranges::sort(near, {}, [](const auto& entry) { return entry.first; });
    // Products that differ only by rounding are equal.
    const double least_gap = factors.size() > 1 ? 1e-9 : 0;
    Cut cut{.factors = std::move(factors), .impurity = forbidden};
    for (std::size_t at = 1; at < near.size(); ++at) {
        add_regrets(low, training_.regrets_at(near[at - 1].second));
        const double below = near[at - 1].first;
        if (const double impurity =
                near[at].first - below > least_gap * std::abs(below) ? split_impurity(low, totals) : forbidden;
            impurity < cut.impurity) {
            cut.impurity = impurity;
            cut.below = below;
            cut.above = near[at].first;
        }
    }
    return cut.impurity == forbidden ? std::nullopt : std::optional(std::move(cut));
}

Cutter::Rough Cutter::scan_values(std::span<const std::uint32_t> rows, std::span<const double> totals,
                                  std::span<const float> values) {
    float lowest = values.front();
    float highest = values.front();
    for (const float value : values) {
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
    }
    // What varies less is constant but for rounding, as is a product over its own factors.
    if (highest - lowest < 1e-3F) {
        return {};
    }
    const float scale = (product_bins - 0.01F) / (highest - lowest);
    value_bins_.resize(values.size());
    std::ranges::transform(values, value_bins_.begin(),
                           [&](float value) { return static_cast<std::uint8_t>((value - lowest) * scale); });
    return scan(rows, totals, product_bins, [&](std::size_t at) { return value_bins_[at]; });
}

// Climbs from the best single feature, one factor at a time.
std::vector<int> Cutter::search_powers(std::span<const std::uint32_t> rows) {
    const std::span<const Ground::Axis> axes = training_.ground.axes;
    const Rows sample = thinned(rows, most_sampled_for_products);
    const std::vector<double> totals = total_regrets(training_, sample);
    const double price =
        price_of_number * static_cast<double>(training_.rows.size() * sample.size()) / static_cast<double>(rows.size());
    std::vector<float> logs;
    for (const Ground::Axis& axis : axes) {
        std::ranges::transform(sample, std::back_inserter(logs),
                               [&](std::uint32_t point) { return axis.scaled[point]; });
    }
    std::vector<int> powers(axes.size());
    std::vector<float> current(sample.size());
    std::vector<float> moved(sample.size());
    const auto apply = [&](const Move& move) {
        const float* added = &logs[move.axis * sample.size()];
        for (std::size_t at = 0; at < sample.size(); ++at) {
            moved[at] = static_cast<float>(move.scale) * current[at] + static_cast<float>(move.change) * added[at];
        }
    };
    for (double lowest = forbidden;;) {
        std::optional<Move> best;
        for (const Move& move : moves_from(powers, axes)) {
            apply(move);
            const std::size_t factors = count_factors(powers) + (powers[move.axis] == 0 ? 1 : 0) -
                                        (powers[move.axis] + move.change == 0 ? 1 : 0);
            const double loss = scan_values(sample, totals, moved).impurity + price * static_cast<double>(factors);
            if (loss < lowest * (1 - 1e-6)) {
                lowest = loss;
                best = move;
            }
        }
        if (!best) {
            return powers;
        }
        apply(*best);
        current.swap(moved);
        std::ranges::for_each(powers, [&](int& power) { power *= best->scale; });
        powers[best->axis] += best->change;
    }
}

std::optional<Cut> Cutter::product_cut(std::span<const std::uint32_t> rows, std::span<const double> totals) {
    const std::vector<int> powers = search_powers(rows);
    if (count_factors(powers) < 2) {
        return std::nullopt;
    }
    const int divisor = std::reduce(powers.begin(), powers.end(), 0, [](int a, int b) { return std::gcd(a, b); });
    std::vector<Factor> factors;
    std::vector<float> values(rows.size());
    for (std::size_t axis = 0; axis < powers.size(); ++axis) {
        if (const int power = powers[axis] / divisor; power != 0) {
            const Ground::Axis& along = training_.ground.axes[axis];
            factors.push_back({along.feature, power});
            for (std::size_t at = 0; at < rows.size(); ++at) {
                values[at] += static_cast<float>(power) * along.scaled[rows[at]];
            }
        }
    }
    const Rough rough = scan_values(rows, totals, values);
    return rough.impurity == forbidden
               ? std::nullopt
               : sharpen(std::move(factors), rows, totals, rough, [&](std::size_t at) { return value_bins_[at]; });
}

std::optional<Cut> Cutter::best_cut(std::span<const std::uint32_t> rows, std::span<const double> totals) {
    const auto bins_of = [&](const Ground::Axis& axis) {
        return [bins = axis.bins.data(), rows](std::size_t at) { return bins[rows[at]]; };
    };
    const Ground::Axis* best_axis = nullptr;
    Rough best;
    for (const Ground::Axis& axis : training_.ground.axes) {
        if (const Rough rough = scan(rows, totals, axis.bin_count, bins_of(axis));
            rough.impurity < best.impurity * (1 - 1e-9)) {
            best = rough;
            best_axis = &axis;
        }
    }
    if (best_axis == nullptr) {
        return std::nullopt;
    }
    std::optional<Cut> cut = sharpen({{best_axis->feature}}, rows, totals, best, bins_of(*best_axis));
    const double price = price_of_number * static_cast<double>(training_.rows.size());
    if (products_ && cut && cut->impurity > price) {
        std::optional<Cut> product = product_cut(rows, totals);
        if (product && product->impurity + price * static_cast<double>(product->factors.size() - 1) < cut->impurity) {
            return product;
        }
    }
    return cut;
}

} // namespace paretune::learn
