#include "programs/bodyparts/forest.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

// A file is the signature, the source's identity, a Header, the nodes, the counts, and a hash of all that.

namespace paretune::bodyparts {

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "Paretune forest 1\n";
constexpr std::size_t hash_size = 32;

struct Header {
    Recipe recipe;
    std::int32_t depth;
    std::int32_t levels;
    std::int32_t frontier;
    std::uint32_t nodes;
    std::uint32_t counts;
};

bool within(long value, long low, long high) {
    return value >= low && value <= high;
}

bool is_sound(const Recipe& recipe) {
    return within(recipe.trees, 1, most_trees) && within(recipe.features, 16, most_features) &&
           recipe.features % 16 == 0 && within(recipe.samples, 1, most_samples) && recipe.least >= 2 &&
           within(recipe.images, 1, INT32_MAX / recipe.samples);
}

/// The kernels rely on this to stay within their buffers, and to finish.
bool is_sound(const Forest& forest) {
    const auto size = std::ssize(forest.nodes);
    for (long index = 0; index < size; ++index) {
        const auto& [test, tree, present, first_count] = forest.nodes[index];
        const auto is_near = [](Offset offset) {
            return std::max(std::abs(offset.x), std::abs(offset.y)) <= longest_offset;
        };
        if (!is_near(test.first) || !is_near(test.second) || !within(tree, 0, forest.recipe.trees - 1) ||
            (test.child != 0 && !within(test.child, index + 1, size - 2)) ||
            std::size_t{first_count} + std::popcount(present) > forest.counts.size()) {
            return false;
        }
    }
    return is_sound(forest.recipe) && size >= forest.recipe.trees && within(forest.frontier, 0, size) &&
           within(forest.depth, 1, most_depth) && within(forest.levels, 0, forest.depth);
}

} // namespace

ClassCounts Forest::counts_of(const Node& node) const {
    ClassCounts result{};
    std::size_t next = node.first_count;
    for (std::uint32_t left = node.present; left != 0; left &= left - 1) {
        result[std::countr_zero(left)] = counts[next++];
    }
    return result;
}

Node Forest::make_leaf(int tree, const ClassCounts& samples) {
    Node node{.tree = tree, .first_count = static_cast<std::uint32_t>(counts.size())};
    for (int part = 0; part < classes; ++part) {
        if (samples[part] != 0) {
            node.present |= 1U << part;
            counts.push_back(samples[part]);
        }
    }
    return node;
}

std::vector<Test> Forest::tests() const {
    std::vector<Test> result(nodes.size());
    std::ranges::transform(nodes, result.begin(), &Node::test);
    return result;
}

Forest plant_forest(const Recipe& recipe, const std::string& source, int depth) {
    if (recipe.features % 16 != 0) {
        throw InputError("--features {} is not a multiple of 16", recipe.features);
    }
    if (!is_sound(recipe)) {
        throw InputError("{} images of {} samples are more than the 2^31 that a tree can count; lower --samples",
                         recipe.images, recipe.samples);
    }
    Forest forest{recipe, source, depth};
    for (int tree = 0; tree < recipe.trees; ++tree) {
        forest.nodes.push_back({.tree = tree});
    }
    return forest;
}

std::string encode(const Forest& forest) {
    const Header header{forest.recipe,
                        forest.depth,
                        forest.levels,
                        forest.frontier,
                        static_cast<std::uint32_t>(forest.nodes.size()),
                        static_cast<std::uint32_t>(forest.counts.size())};
    std::string bytes = std::string(signature) + forest.source;
    bytes.append(reinterpret_cast<const char*>(&header), sizeof header);
    bytes.append(reinterpret_cast<const char*>(forest.nodes.data()), forest.nodes.size() * sizeof(Node));
    bytes.append(reinterpret_cast<const char*>(forest.counts.data()), forest.counts.size() * sizeof(std::uint32_t));
    return bytes + content_hash(bytes);
}

Forest read_forest(const std::filesystem::path& file) {
    const std::string whole = read_file(file, std::uintmax_t{8} << 30);
    if (!whole.starts_with(signature)) {
        throw InputError("{}: it is not a forest; `paretune-bodyparts train` makes one", file.string());
    }
    const auto require = [&](bool holds) {
        if (!holds) {
            throw InputError("{}: the forest is damaged or cut short; copy it again, or remove it and train anew",
                             file.string());
        }
    };
    require(whole.size() >= signature.size() + 2 * hash_size + sizeof(Header));
    std::string_view bytes(whole.data(), whole.size() - hash_size);
    require(whole.ends_with(content_hash(bytes)));
    const auto take = [&](void* into, std::size_t size) {
        bytes.copy(static_cast<char*>(into), size);
        bytes.remove_prefix(size);
    };
    bytes.remove_prefix(signature.size());
    std::string source(hash_size, ' ');
    take(source.data(), hash_size);
    Header header{};
    take(&header, sizeof header);
    require(bytes.size() == header.nodes * sizeof(Node) + header.counts * sizeof(std::uint32_t));
    Forest forest{header.recipe,
                  source,
                  header.depth,
                  header.levels,
                  header.frontier,
                  std::vector<Node>(header.nodes),
                  std::vector<std::uint32_t>(header.counts)};
    take(forest.nodes.data(), header.nodes * sizeof(Node));
    take(forest.counts.data(), bytes.size());
    require(is_sound(forest));
    return forest;
}

void write_forest(const std::filesystem::path& file, const Forest& forest) {
    const std::string partial = file.string() + ".partial";
    write_file(partial, encode(forest));
    // Without this, a power cut could leave the new name on an empty file.
    const int descriptor = open(partial.c_str(), O_WRONLY | O_CLOEXEC);
    const bool is_stored = fsync(descriptor) == 0;
    const int cause = errno;
    close(descriptor);
    if (!is_stored) {
        throw RunError("{}: cannot write it: {}", partial, std::strerror(cause));
    }
    std::filesystem::rename(partial, file);
}

} // namespace paretune::bodyparts
