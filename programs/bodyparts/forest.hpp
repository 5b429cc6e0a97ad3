#pragma once

#include "programs/bodyparts/frame.hpp"

#include <bit>

namespace paretune::bodyparts {

constexpr int most_trees = 32;
constexpr int most_depth = 30;
constexpr int most_features = 4096;
constexpr int most_samples = 16384;
/// In millimetres, along each axis.
constexpr int longest_offset = 1000;

/// All that decides which trees grow from given images.
struct Recipe {
    int trees = 3;
    /// Candidates for each tree at each level: a multiple of 16.
    int features = 64;
    /// Pixels that each tree draws from each image.
    int samples = 1024;
    /// A node with fewer samples stays a leaf.
    int least = 24;
    int seed = 1;
    /// The source's first images, which it learns from.
    int images = 0;

    bool operator==(const Recipe&) const = default;
};

/// In millimetres at the pixel's depth.
struct Offset {
    std::int16_t x = 0;
    std::int16_t y = 0;
};

/// As in features.cl. A pixel goes to `child` if the depth at `first` less that at `second` is below the threshold, and
/// otherwise to the node after `child`. A leaf has zeros.
struct Test {
    Offset first;
    Offset second;
    std::int32_t threshold = 0;
    std::int32_t child = 0;
};

struct Node {
    Test test;
    std::int32_t tree = 0;
    /// A bit for each class that has a count, and where those counts start in the forest's.
    std::uint32_t present = 0;
    std::uint32_t first_count = 0;
};

using ClassCounts = std::array<std::uint32_t, classes>;

/// The trees so far, which is also all that a checkpoint needs. The roots come first, and then each level in turn.
struct Forest {
    Recipe recipe;
    /// The source's identity.
    std::string source;
    /// The levels of tests that are wanted, and that have been grown.
    int depth = 0;
    int levels = 0;
    /// Where the last level's nodes start.
    int frontier = 0;
    std::vector<Node> nodes;
    std::vector<std::uint32_t> counts;

    /// The training samples of each class that reach the node. A root has none until the first level is grown.
    ClassCounts counts_of(const Node& node) const;
    Node make_leaf(int tree, const ClassCounts& samples);
    std::vector<Test> tests() const;
};

/// Bare roots. Throws InputError if the recipe is beyond a limit.
Forest plant_forest(const Recipe& recipe, const std::string& source, int depth);

/// The content of a forest's file.
std::string encode(const Forest& forest);

/// Throws InputError if the file is not a forest, or is damaged.
Forest read_forest(const std::filesystem::path& file);

/// Replaces the file in one step, so that a crash leaves the earlier checkpoint.
void write_forest(const std::filesystem::path& file, const Forest& forest);

} // namespace paretune::bodyparts
