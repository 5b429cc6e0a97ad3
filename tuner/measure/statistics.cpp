#include "tuner/measure/statistics.hpp"

#include "repo/front.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace paretune::measure {
namespace {

double mean(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// P(|T| <= t) for t = sqrt(n) tan(angle), by the finite series for whole n.
double central_mass(double angle, std::size_t n) {
    const double cosine = std::cos(angle);
    double sum = 0;
    double term = n % 2 == 0 ? 1 : cosine;
    for (std::size_t k = n % 2; k + 2 <= n; k += 2) {
        sum += term;
        term *= cosine * cosine * static_cast<double>(k + 1) / static_cast<double>(k + 2);
    }
    return n % 2 == 0 ? std::sin(angle) * sum : (angle + std::sin(angle) * sum) * 2 / std::numbers::pi;
}

} // namespace

double median(std::span<const double> values) {
    std::vector<double> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    return sorted[(sorted.size() - 1) / 2];
}

double density_peak(std::span<const double> values) {
    const double middle = median(values);
    std::vector<double> deviations;
    std::ranges::transform(values, std::back_inserter(deviations), [&](double one) { return std::abs(one - middle); });
    // Silverman's bandwidth, on a spread that outliers do not inflate.
    const double bandwidth = 0.9 * 1.4826 * median(deviations) * std::pow(values.size(), -0.2);
    if (bandwidth == 0) {
        return middle;
    }
    // The density at x, and the mean of the values around x, which lies nearer to the peak (mean shift).
    const auto around = [&](double x) {
        double density = 0;
        double weighted = 0;
        for (const double value : values) {
            const double weight = std::exp(-0.5 * std::pow((value - x) / bandwidth, 2));
            density += weight;
            weighted += weight * value;
        }
        return std::pair(density, weighted / density);
    };
    double peak = std::ranges::max(values, {}, around);
    for (int step = 0; step < 30; ++step) {
        peak = around(peak).second;
    }
    return peak;
}

double variation(std::span<const double> values) {
    const auto [low, high] = std::ranges::minmax(values);
    return (high - low) / low;
}

double student_t(double confidence, std::size_t degrees_of_freedom) {
    double low = 0;
    double high = std::numbers::pi / 2;
    for (int step = 0; step < 50; ++step) {
        const double angle = (low + high) / 2;
        (central_mass(angle, degrees_of_freedom) < confidence ? low : high) = angle;
    }
    return std::sqrt(degrees_of_freedom) * std::tan(low);
}

Interval paired_advantage(std::span<const double> costs, std::span<const double> rival, double confidence) {
    std::vector<double> logs;
    for (std::size_t round = 0; round < std::min(costs.size(), rival.size()); ++round) {
        logs.push_back(std::log(repo::advantage(costs[round], rival[round])));
    }
    std::ranges::sort(logs);
    const std::size_t trimmed = logs.size() < 7 ? 0 : logs.size() / 5;
    const auto kept = std::span(logs).subspan(trimmed, logs.size() - 2 * trimmed);
    const double centre = mean(kept);
    double reach = 0;
    if (logs.front() != logs.back()) {
        std::vector<double> winsorised;
        std::ranges::transform(logs, std::back_inserter(winsorised),
                               [&](double one) { return std::clamp(one, kept.front(), kept.back()); });
        const double middle = mean(winsorised);
        double squares = 0;
        for (const double one : winsorised) {
            squares += (one - middle) * (one - middle);
        }
        const double error = std::sqrt(squares / static_cast<double>(kept.size() * (kept.size() - 1)));
        reach = student_t(confidence, kept.size() - 1) * error + std::log(1.01);
    }
    return {std::exp(centre), std::exp(centre - reach), std::exp(centre + reach)};
}

} // namespace paretune::measure
