#include "programs/bodyparts/level.hpp"

#include <numeric>

namespace paretune::bodyparts {

Level::Level(const Forest& forest) : number(forest.levels), tests(forest.tests()), rows(forest.nodes.size()) {
    for (int index = forest.frontier; index < std::ssize(forest.nodes); ++index) {
        const Node& node = forest.nodes[index];
        const auto counts = forest.counts.begin() + node.first_count;
        const long samples = std::accumulate(counts, counts + std::popcount(node.present), 0L);
        if (number == 0 || (std::popcount(node.present) > 1 && samples >= forest.recipe.least)) {
            open.push_back(index);
            // Nobody has counted a root's samples yet.
            rows[index] = {total_rows, number == 0 ? ~0U : node.present};
            total_rows += std::popcount(rows[index].present);
        }
    }
    for (int tree = 0; tree < forest.recipe.trees; ++tree) {
        candidates.push_back(draw_candidates(forest.recipe, tree, number));
    }
}

std::vector<Batch> Level::batches(std::size_t most_rows) const {
    std::vector<Batch> result;
    for (int index = 0; index < std::ssize(open); ++index) {
        const auto [first, present] = rows[open[index]];
        if (result.empty() || result.back().rows + std::popcount(present) > static_cast<long>(most_rows)) {
            result.push_back({index, index, first, 0});
        }
        ++result.back().end;
        result.back().rows += std::popcount(present);
    }
    return result;
}

} // namespace paretune::bodyparts
