#include "programs/bodyparts/evaluation.hpp"
#include "programs/bodyparts/figure.hpp"
#include "programs/bodyparts/training.hpp"
#include "tests/harness/fixtures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

using namespace paretune;
using namespace paretune::bodyparts;

namespace {

const Recipe small_recipe = {.trees = 2, .features = 48, .samples = 75, .least = 10, .images = 7};
constexpr int small_depth = 7;

Source small_source() {
    const testing::Folder folder;
    return open_source(folder.write("poses.json", R"({"images": 9, "width": 77, "height": 61, "seed": 5})"), 1000);
}

Forest trained(const Source& source, const Recipe& recipe, int depth, const Tuning& tuning) {
    Forest forest = plant_forest(recipe, source.identity, depth);
    train(forest, source, open_devices(tuning), tuning, depth, [] {});
    return forest;
}

int feature(const Frame& frame, int x, int y, Offset first, Offset second) {
    const int scale = scaled_focal_length(frame.width) / std::max<int>(frame.depths[y * frame.width + x], nearest);
    const auto probe = [&](Offset offset) {
        const int u = x + static_cast<int>(std::floor(std::ldexp(offset.x * scale, -scale_bits) + 0.5));
        const int v = y + static_cast<int>(std::floor(std::ldexp(offset.y * scale, -scale_bits) + 0.5));
        const bool inside = u >= 0 && v >= 0 && u < frame.width && v < frame.height;
        return inside && frame.depths[v * frame.width + u] != 0 ? frame.depths[v * frame.width + u] : 65535;
    };
    return probe(first) - probe(second);
}

struct Example {
    const Frame* frame;
    Sample sample;
};

double weighted_log(double count) {
    return count == 0 ? 0 : count * std::log2(count);
}

/// The entropy in bits, times the samples.
double disorder(const ClassCounts& counts) {
    double sum = weighted_log(std::accumulate(counts.begin(), counts.end(), 0.0));
    for (const std::uint32_t count : counts) {
        sum -= weighted_log(count);
    }
    return sum;
}

ClassCounts tally(const std::vector<Example>& examples) {
    ClassCounts counts{};
    for (const Example& example : examples) {
        ++counts[example.sample.part];
    }
    return counts;
}

/// A plain trainer's choice: every candidate is tried on the examples themselves.
std::optional<Test> best_test(const std::vector<Example>& examples, const std::vector<Candidate>& candidates) {
    std::optional<Test> best;
    double best_gain = 0;
    for (const Candidate& candidate : candidates) {
        std::vector<int> values(examples.size());
        std::ranges::transform(examples, values.begin(), [&](const Example& one) {
            return feature(*one.frame, one.sample.x, one.sample.y, candidate.first, candidate.second);
        });
        for (const int threshold : candidate.thresholds) {
            std::array<ClassCounts, 2> sides{};
            for (std::size_t index = 0; index < examples.size(); ++index) {
                ++sides[values[index] < threshold ? 0 : 1][examples[index].sample.part];
            }
            const double gain = disorder(tally(examples)) - disorder(sides[0]) - disorder(sides[1]);
            if (gain > best_gain + 1e-5 * weighted_log(static_cast<double>(examples.size()))) {
                best_gain = gain;
                best = Test{candidate.first, candidate.second, threshold};
            }
        }
    }
    return best;
}

/// Grows the subtree depth first, and requires the forest to have the same. Gives its number of nodes.
std::size_t check_subtree(const Forest& forest, int index, int level, const std::vector<Example>& examples) {
    const Node& node = forest.nodes[index];
    REQUIRE(forest.counts_of(node) == tally(examples));
    const bool may_split = level < forest.depth && std::ssize(examples) >= forest.recipe.least;
    const auto test = may_split ? best_test(examples, draw_candidates(forest.recipe, node.tree, level)) : std::nullopt;
    REQUIRE(test.has_value() == (node.test.child != 0));
    if (!test) {
        return 1;
    }
    const auto key = [](const Test& of) {
        return std::tuple(of.first.x, of.first.y, of.second.x, of.second.y, of.threshold);
    };
    REQUIRE(key(*test) == key(node.test));
    std::array<std::vector<Example>, 2> sides;
    for (const Example& one : examples) {
        const int value = feature(*one.frame, one.sample.x, one.sample.y, test->first, test->second);
        sides[value < test->threshold ? 0 : 1].push_back(one);
    }
    return 1 + check_subtree(forest, node.test.child, level + 1, sides[0]) +
           check_subtree(forest, node.test.child + 1, level + 1, sides[1]);
}

std::uint8_t plain_label(const Forest& forest, const Frame& frame, int pixel) {
    std::array<long, classes> votes{};
    for (int tree = 0; tree < forest.recipe.trees && frame.depths[pixel] != 0; ++tree) {
        const Node* node = &forest.nodes[tree];
        while (node->test.child != 0) {
            const int value =
                feature(frame, pixel % frame.width, pixel / frame.width, node->test.first, node->test.second);
            node = &forest.nodes[node->test.child + (value < node->test.threshold ? 0 : 1)];
        }
        const ClassCounts counts = forest.counts_of(*node);
        const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
        for (int part = 0; part < classes; ++part) {
            votes[part] += std::lround(255.0 * counts[part] / total);
        }
    }
    return static_cast<std::uint8_t>(std::ranges::max_element(votes) - votes.begin());
}

} // namespace

TEST_CASE("the device grows the trees that a plain trainer grows") {
    const Source source = small_source();
    const Forest forest = trained(source, small_recipe, small_depth, {});
    std::vector<Frame> frames(small_recipe.images);
    std::array<std::vector<Example>, 2> examples;
    for (int image = 0; image < small_recipe.images; ++image) {
        frames[image] = source.load(image);
        for (const Sample& sample : draw_samples(small_recipe, image, frames[image])) {
            examples.at(sample.tree).push_back({&frames[image], sample});
        }
    }
    CHECK(check_subtree(forest, 0, 0, examples[0]) + check_subtree(forest, 1, 0, examples[1]) == forest.nodes.size());
    CHECK(forest.nodes.size() > 150);
}

TEST_CASE("no way of counting, streaming or sharing changes a byte of the forest") {
    const Source source = small_source();
    // So many features that a level needs several passes in 1 MiB.
    Recipe recipe = small_recipe;
    recipe.features = 528;
    const std::string expected = encode(trained(source, recipe, 5, {}));
    for (const Tuning& tuning :
         {Tuning{.counting = "atomic", .chunk = 3, .histogram_memory = 1},
          Tuning{.chunk = 2, .histogram_memory = 1, .image_memory = 0},
          Tuning{.devices = "0,0,0", .histogram_memory = 1}, Tuning{.train_lanes = 1, .train_group = 4}}) {
        CHECK((encode(trained(source, recipe, 5, tuning)) == expected));
    }
}

TEST_CASE("the device gives the labels of a plain walk down the trees") {
    const Source source = small_source();
    const Forest forest = trained(source, small_recipe, small_depth, {});
    for (const Tuning& tuning : {Tuning{}, Tuning{.label_lanes = 1, .together = 0}}) {
        Labeller labeller(open_devices(tuning)[0], forest, tuning);
        for (const Frame& frame : {source.load(8), render_figure(33, 50, 1.5, 3), Frame{2, 1, {1, 65535}}}) {
            std::vector<std::uint8_t> expected(frame.depths.size());
            for (int pixel = 0; pixel < std::ssize(expected); ++pixel) {
                expected[pixel] = plain_label(forest, frame, pixel);
            }
            CHECK(labeller.label(frame) == expected);
        }
    }
}

TEST_CASE("a figure shows all 31 parts, with their sides as it would name them") {
    std::set<std::string> names;
    std::array<double, classes> columns{};
    std::array<double, classes> pixels{};
    for (int seed = 0; seed < 3; ++seed) {
        const Frame frame = render_figure(320, 240, 0, seed);
        for (int pixel = 0; pixel < 320 * 240; ++pixel) {
            if (const int part = frame.parts[pixel]; part != background) {
                names.insert(class_name(part));
                columns[part] += pixel % 320;
                ++pixels[part];
            }
        }
    }
    CHECK(names.size() == 31);
    CHECK(class_name(shoulder) == "left_shoulder");
    CHECK(class_name(foot + 1) == "right_foot");
    CHECK(columns[thigh] / pixels[thigh] > columns[thigh + 1] / pixels[thigh + 1] + 10);
}
