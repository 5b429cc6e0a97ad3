#pragma once

#include "programs/bodyparts/draws.hpp"

namespace paretune::bodyparts {

/// The open nodes from `first` up to `end`, whose histograms are filled in one pass over the images.
struct Batch {
    int first = 0;
    int end = 0;
    int first_row = 0;
    int rows = 0;
};

/// The next level's work. Its histograms have a row for each class in each open node, and a row has `bins` counts for
/// each candidate. They depend only on the forest, so those of different images add up.
struct Level {
    explicit Level(const Forest& forest);

    /// As large as fit in this many rows, which must be at least `classes`.
    std::vector<Batch> batches(std::size_t most_rows) const;

    /// Where a node's rows are. A node that is not open has no classes.
    struct Rows {
        int first = 0;
        std::uint32_t present = 0;
    };

    int number;
    std::vector<Test> tests;
    /// For every node.
    std::vector<Rows> rows;
    /// The leaves to split.
    std::vector<int> open;
    int total_rows = 0;
    /// For each tree.
    std::vector<std::vector<Candidate>> candidates;
};

} // namespace paretune::bodyparts
