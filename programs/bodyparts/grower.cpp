#include "programs/bodyparts/grower.hpp"

#include "support/error.hpp"

#include <algorithm>

namespace paretune::bodyparts {

Grower::Grower(Histograms histograms) : histograms_(std::move(histograms)) {
    // An open node has at least two rows.
    const std::size_t bytes = histograms_.most_rows / 2 * histograms_.features * sizeof(float);
    gains_ = histograms_.engine.device.buffer(bytes);
    thresholds_ = histograms_.engine.device.buffer(bytes);
    // A driver may finish compiling at the first launch, which is no part of training.
    judge({0});
    histograms_.engine.device.finish();
}

Grower::Splits Grower::judge(const std::vector<cl_int>& first_rows) const {
    const host::Device& device = histograms_.engine.device;
    const auto nodes = static_cast<cl_int>(first_rows.size() - 1);
    const host::Buffer rows = device.upload(first_rows);
    const host::Buffer choices = device.buffer(nodes * sizeof(cl_int2));
    const host::Buffer sides = device.buffer(first_rows.back() * sizeof(cl_uint2));
    histograms_.run(rate_, nodes, histograms_.counts, histograms_.vectors, rows, nodes, gains_, thresholds_);
    device.run(choose_, std::max(nodes, 1), histograms_.group, histograms_.counts, histograms_.features, rows, nodes,
               gains_, thresholds_, choices, sides);
    return {device.download<cl_int2>(choices), device.download<cl_uint2>(sides)};
}

void Grower::grow(Forest& forest, const std::function<void(const Level&, const Batch&)>& fill) const {
    const Level level(forest);
    forest.frontier = static_cast<int>(forest.nodes.size());
    for (const Batch& batch : level.batches(histograms_.most_rows)) {
        fill(level, batch);
        std::vector<cl_int> first_rows;
        for (int open = batch.first; open < batch.end; ++open) {
            first_rows.push_back(level.rows[level.open[open]].first - batch.first_row);
        }
        first_rows.push_back(batch.rows);
        const Splits splits = judge(first_rows);

        auto side = splits.sides.begin();
        for (int open = batch.first; open < batch.end; ++open) {
            const int index = level.open[open];
            const int tree = forest.nodes[index].tree;
            ClassCounts left{};
            ClassCounts right{};
            for (std::uint32_t rest = level.rows[index].present; rest != 0; rest &= rest - 1, ++side) {
                left[std::countr_zero(rest)] = side->s[0];
                right[std::countr_zero(rest)] = side->s[1];
            }
            if (level.number == 0) {
                ClassCounts both;
                std::ranges::transform(left, right, both.begin(), std::plus());
                forest.nodes[index] = forest.make_leaf(tree, both);
            }
            if (const auto [feature, bin] = splits.choices[open - batch.first].s; feature >= 0) {
                const Candidate& chosen = level.candidates[tree][feature];
                forest.nodes[index].test = {chosen.first, chosen.second, chosen.thresholds[bin],
                                            static_cast<std::int32_t>(forest.nodes.size())};
                forest.nodes.push_back(forest.make_leaf(tree, left));
                forest.nodes.push_back(forest.make_leaf(tree, right));
            }
        }
    }
    if (forest.counts.empty()) {
        throw InputError("no pixel of the training images has both a depth and a known class");
    }
    ++forest.levels;
}

} // namespace paretune::bodyparts
