#pragma once

#include "support/random.hpp"
#include "tuner/space/count.hpp"
#include "tuner/space/definition.hpp"

#include <optional>
#include <span>

namespace paretune::space {

/// A set of points as a layered graph. Each layer chooses one parameter's value, and each path from the root to `end`
/// is a point. Choices that leave the same completions lead to the same vertex, which keeps the graph small.
class Diagram {
public:
    using Vertex = std::uint32_t;
    static constexpr Vertex dead = 0;
    static constexpr Vertex end = 1;

    struct Edge {
        std::uint32_t value;
        Vertex child;
    };

    /// Lists the points of a diagram that outlives it, with the last layer varying fastest.
    class Cursor {
    public:
        explicit Cursor(const Diagram& diagram) : diagram_(&diagram), point_(diagram.order_.size()) {}

        /// Null after the last.
        const Point* next();

    private:
        const Diagram* diagram_;
        /// For each layer: the edge taken, and those after it.
        std::vector<std::span<const Edge>> path_;
        Point point_;
        bool started_ = false;
    };

    /// `order` gives each layer's parameter.
    explicit Diagram(std::vector<std::size_t> order);

    static Diagram of_points(std::size_t parameters, std::vector<Point> points);

    /// `edges` are sorted by value and lead to vertices added before, none of them `dead`.
    Vertex add(std::span<const Edge> edges);
    void set_root(Vertex root) { root_ = root; }

    /// Rounded above 2^64.
    long double size() const { return vertices_[root_].paths; }
    Count count() const;

    bool contains(const Point& point) const;
    std::optional<Point> first() const;

    /// Both need a diagram that is not empty. A rank is below `size()`, which is below 2^64.
    void sample(Random& random, Point& point) const;
    void unrank(std::uint64_t rank, Point& point) const;

    std::vector<Point> neighbours(const Point& point) const;

private:
    struct Fan {
        long double paths = 0;
        std::uint32_t first_edge = 0;
        std::uint32_t edge_count = 0;
        /// All children have as many paths.
        bool is_even = true;
    };

    std::span<const Edge> edges(Vertex vertex) const;
    Vertex follow(Vertex vertex, std::uint32_t value) const;

    /// The edge that holds the path of this rank, which becomes the rank below that edge.
    const Edge& pick(Vertex vertex, long double& rank) const;

    std::vector<std::size_t> order_;
    std::vector<Fan> vertices_{{.paths = 0}, {.paths = 1}};
    std::vector<Edge> edges_;
    Vertex root_ = dead;
};

/// 0, 1, 2, ...
std::vector<std::size_t> declared_order(std::size_t parameters);

} // namespace paretune::space
