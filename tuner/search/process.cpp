#include "tuner/search/process.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace paretune::search {
namespace {

float dot(std::span<const float> left, const float* right) {
    return std::transform_reduce(left.begin(), left.end(), right, 0.F);
}

} // namespace

void Process::add(Features point) {
    table_.push(point);
    std::vector<float> row;
    for (std::size_t block = 0; block < table_.blocks(); ++block) {
        const Lanes entries = compare(covariance_.terms, point, table_.block(block)).covariance;
        row.insert(row.end(), entries.begin(), entries.end());
    }
    row.resize(table_.size());
    for (std::size_t column = 0; column < size(); ++column) {
        row[column] = (row[column] - dot({row.data(), column}, factor_[column].data())) / factor_[column].back();
    }
    row.back() = std::sqrt(std::max(row.back() - dot({row.data(), size()}, row.data()), 0.F) + covariance_.noise);
    factor_.push_back(std::move(row));
    points_.push_back(std::move(point));
}

std::vector<float> Process::condition(std::vector<float> scores, Amplitude amplitude) {
    surprises_.clear();
    std::size_t known = 0;
    float sum = 0;
    float squares = 0;
    float missed = 0;
    for (std::size_t row = 0; row < size(); ++row) {
        const float expected = dot(surprises_, factor_[row].data());
        if (std::isnan(scores[row])) {
            scores[row] = expected;
        } else {
            ++known;
            sum += scores[row];
            squares += scores[row] * scores[row];
            missed += (scores[row] - expected) * (scores[row] - expected);
        }
        surprises_.push_back((scores[row] - expected) / factor_[row].back());
    }
    variance_ = amplitude.given(dot(surprises_, surprises_.data()), known);
    const float spread = squares - sum * sum / std::max(static_cast<float>(known), 1.F);
    explained_ = spread > 0 ? 1 - missed / spread : 0;

    pulls_ = surprises_;
    for (std::size_t row = size(); row-- > 0;) {
        const float pull = pulls_[row] /= factor_[row].back();
        for (std::size_t column = 0; column < row; ++column) {
            pulls_[column] -= pull * factor_[row][column];
        }
    }
    pulls_.resize(table_.blocks() * lane_count);
    for (Progress& progress : progress_) {
        progress.has_mean = false;
    }
    return scores;
}

Belief Process::predict(const FeatureTable& candidates, std::size_t block) {
    progress_.resize(candidates.blocks());
    Progress& progress = progress_[block];
    const auto columns = candidates.block(block);
    if (const std::size_t count = std::min(lane_count, candidates.size() - block * lane_count);
        count != progress.candidates) {
        progress = {.candidates = count, .variance = variances(covariance_.terms, columns)};
        progress.solved.reserve(size() + 16);
    }
    for (std::size_t row = progress.solved.size(); row < size(); ++row) {
        progress.solved.push_back(substitute(compare(covariance_.terms, points_[row], columns).covariance, factor_[row],
                                             progress.solved, progress.variance));
    }
    if (!progress.has_mean) {
        progress.mean = combine(surprises_, progress.solved);
        progress.has_mean = true;
    }
    Belief belief{.mean = progress.mean};
    // A covariance fitted to the very points that it chose is too sure of itself.
    const float scale = 2.5F * variance_;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        belief.deviation[lane] = std::sqrt(scale * (std::abs(progress.variance[lane]) + 1e-6F));
    }
    return belief;
}

float Process::mean_at(const Features& point) const {
    float mean = 0;
    for (std::size_t block = 0; block < table_.blocks(); ++block) {
        mean += dot(compare(covariance_.terms, point, table_.block(block)).covariance, &pulls_[block * lane_count]);
    }
    return mean;
}

} // namespace paretune::search
