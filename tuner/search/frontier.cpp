#include "tuner/search/frontier.hpp"

#include <algorithm>
#include <limits>

namespace paretune::search {

Frontier::Frontier(std::size_t objectives)
    : levels_(objectives, {std::numeric_limits<float>::infinity(), 0}), boxes_{Box(objectives, {.low = 1, .high = 0})} {
}

void Frontier::add(std::span<const float> point) {
    const auto is_apart = [&](const Box& box) {
        for (std::size_t axis = 0; axis < box.size(); ++axis) {
            if (point[axis] <= levels_[axis][box[axis].low]) {
                return true;
            }
        }
        return false;
    };
    const auto touched = std::ranges::stable_partition(boxes_, is_apart);
    if (touched.empty()) {
        return;
    }
    std::vector<Box> cut(touched.begin(), touched.end());
    boxes_.erase(touched.begin(), touched.end());
    for (std::size_t axis = 0; axis < levels_.size(); ++axis) {
        const std::size_t level = levels_[axis].size();
        levels_[axis].push_back(point[axis]);
        for (Box& box : cut) {
            if (point[axis] < levels_[axis][box[axis].high]) {
                boxes_.push_back(box);
                boxes_.back()[axis].low = level;
                box[axis].high = level;
            }
        }
    }
}

float Frontier::gain(std::span<const float> scores) const {
    float sum = 0;
    for (const Box& box : boxes_) {
        float volume = 1;
        for (std::size_t axis = 0; axis < box.size() && volume > 0; ++axis) {
            const std::vector<float>& levels = levels_[axis];
            volume *= std::max(0.F, std::min(scores[axis], levels[box[axis].high]) - levels[box[axis].low]);
        }
        sum += volume;
    }
    return sum;
}

// The objectives are taken to be independent, so a box's expected volume is the product of its expected sides.
Lanes Frontier::expected_gain(std::span<const Belief> beliefs) const {
    const std::size_t count = levels_[0].size();
    std::vector<Lanes> excess(levels_.size() * count);
    for (std::size_t axis = 0; axis < levels_.size(); ++axis) {
        for (std::size_t level = 1; level < count; ++level) {
            excess[axis * count + level] = expected_excess(beliefs[axis], levels_[axis][level]);
        }
    }
    Lanes sum{};
    for (const Box& box : boxes_) {
        Lanes volume;
        volume.fill(1);
        for (std::size_t axis = 0; axis < box.size(); ++axis) {
            scale_by_difference(volume, excess[axis * count + box[axis].low], excess[axis * count + box[axis].high]);
        }
        std::ranges::transform(sum, volume, sum.begin(), std::plus());
    }
    return sum;
}

} // namespace paretune::search
