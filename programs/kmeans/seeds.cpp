#include "programs/kmeans/seeds.hpp"

#include "support/random.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace paretune::kmeans {
namespace {

constexpr float far = std::numeric_limits<float>::infinity();

std::size_t trials(std::size_t clusters) {
    return 2 + static_cast<std::size_t>(std::log(clusters));
}

} // namespace

std::size_t Seeds::suitable_rows(std::size_t clusters, std::size_t width) {
    constexpr std::size_t affordable_steps = 500'000'000;
    constexpr std::size_t affordable_numbers = 1 << 21;
    const std::size_t affordable =
        std::min(affordable_steps / (clusters * trials(clusters) * (width + 4)), affordable_numbers / width);
    return std::max(std::min(affordable, std::max<std::size_t>(128 * clusters, 16384)), 3 * clusters);
}

Seeds::Seeds(std::span<const double> sample, std::size_t width)
    : width_(width), rows_(sample.size() / width), columns_(sample.size()) {
    for (std::size_t at = 0; at < sample.size(); ++at) {
        columns_[at % width * rows_ + at / width] = static_cast<float>(sample[at]);
    }
}

std::vector<double> Seeds::row(std::size_t index) const {
    std::vector<double> numbers(width_);
    for (std::size_t column = 0; column < width_; ++column) {
        numbers[column] = columns_[column * rows_ + index];
    }
    return numbers;
}

void Seeds::measure(std::span<const double> centre, std::vector<float>& squares) const {
    squares.assign(rows_, 0);
    for (std::size_t column = 0; column < width_; ++column) {
        const float* numbers = &columns_[column * rows_];
        const auto own = static_cast<float>(centre[column]);
        for (std::size_t row = 0; row < rows_; ++row) {
            squares[row] += (numbers[row] - own) * (numbers[row] - own);
        }
    }
}

double Seeds::lower(std::span<const float> least, std::span<const double> centre, std::vector<float>& lowered) const {
    measure(centre, lowered);
    std::ranges::transform(lowered, least, lowered.begin(), [](float a, float b) { return a < b ? a : b; });
    return std::reduce(lowered.begin(), lowered.end(), 0.0);
}

std::vector<double> Seeds::choose(std::size_t clusters, std::uint64_t seed) const {
    Random random(seed);
    std::vector<double> centres = row(random.below(rows_));
    std::vector<float> least;
    lower(std::vector<float>(rows_, far), centres, least);
    std::vector<double> ladder(rows_);
    std::vector<float> lowered;
    std::vector<float> best_lowered;
    while (centres.size() < clusters * width_) {
        std::inclusive_scan(least.begin(), least.end(), ladder.begin(), std::plus(), 0.0);
        std::vector<double> best;
        double best_sum = 0;
        for (std::size_t trial = 0; trial < trials(clusters); ++trial) {
            const auto rung = std::upper_bound(ladder.begin(), ladder.end() - 1, random.uniform() * ladder.back());
            std::vector<double> candidate = row(rung - ladder.begin());
            if (const double sum = lower(least, candidate, lowered); best.empty() || sum < best_sum) {
                best = std::move(candidate);
                best_sum = sum;
                best_lowered.swap(lowered);
            }
        }
        centres.insert(centres.end(), best.begin(), best.end());
        least.swap(best_lowered);
    }
    return centres;
}

bool Seeds::refill(std::span<double> centres, std::span<const std::size_t> empty) const {
    std::vector<float> least(rows_, far);
    std::vector<float> lowered;
    for (std::size_t at = 0; at < centres.size(); at += width_) {
        lower(least, centres.subspan(at, width_), lowered);
        least.swap(lowered);
    }
    for (const std::size_t cluster : empty) {
        const auto farthest = std::ranges::max_element(least);
        if (*farthest == 0) {
            return cluster != empty.front();
        }
        const std::span centre = centres.subspan(cluster * width_, width_);
        std::ranges::copy(row(farthest - least.begin()), centre.begin());
        lower(least, centre, lowered);
        least.swap(lowered);
    }
    return true;
}

std::vector<int> Seeds::nearest(std::span<const double> centres) const {
    std::vector<int> labels(rows_);
    std::vector<float> least(rows_, far);
    std::vector<float> squares;
    for (int label = 0; label * width_ < centres.size(); ++label) {
        measure(centres.subspan(label * width_, width_), squares);
        for (std::size_t row = 0; row < rows_; ++row) {
            // Labels rise, and arithmetic is vectorised where a choice is not.
            labels[row] = std::max(labels[row], label * static_cast<int>(squares[row] < least[row]));
            least[row] = std::min(squares[row], least[row]);
        }
    }
    return labels;
}

double Seeds::variance() const {
    double squares = 0;
    for (std::size_t column = 0; column < width_; ++column) {
        const std::span numbers = std::span(columns_).subspan(column * rows_, rows_);
        const double mean = std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(rows_);
        for (const double number : numbers) {
            squares += (number - mean) * (number - mean);
        }
    }
    return squares / static_cast<double>(columns_.size());
}

} // namespace paretune::kmeans
