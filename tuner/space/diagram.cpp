#include "tuner/space/diagram.hpp"

#include <algorithm>
#include <numeric>

namespace paretune::space {
namespace {

Diagram::Vertex add_sorted(Diagram& diagram, std::span<const Point> points, std::size_t layer) {
    if (layer == points.front().size()) {
        return Diagram::end;
    }
    std::vector<Diagram::Edge> edges;
    while (!points.empty()) {
        const std::uint32_t value = points.front()[layer];
        const std::size_t alike =
            std::ranges::partition_point(points, [&](const Point& point) { return point[layer] == value; }) -
            points.begin();
        edges.push_back({value, add_sorted(diagram, points.first(alike), layer + 1)});
        points = points.subspan(alike);
    }
    return diagram.add(edges);
}

} // namespace

std::vector<std::size_t> declared_order(std::size_t parameters) {
    std::vector<std::size_t> order(parameters);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

Diagram::Diagram(std::vector<std::size_t> order) : order_(std::move(order)) {}

Diagram Diagram::of_points(std::size_t parameters, std::vector<Point> points) {
    std::ranges::sort(points);
    Diagram diagram(declared_order(parameters));
    diagram.set_root(points.empty() ? dead : add_sorted(diagram, points, 0));
    return diagram;
}

Diagram::Vertex Diagram::add(std::span<const Edge> edges) {
    Fan fan{.first_edge = static_cast<std::uint32_t>(edges_.size()),
            .edge_count = static_cast<std::uint32_t>(edges.size())};
    for (const Edge& edge : edges) {
        fan.paths += vertices_[edge.child].paths;
        fan.is_even = fan.is_even && vertices_[edge.child].paths == vertices_[edges.front().child].paths;
    }
    edges_.insert(edges_.end(), edges.begin(), edges.end());
    vertices_.push_back(fan);
    return static_cast<Vertex>(vertices_.size() - 1);
}

std::span<const Diagram::Edge> Diagram::edges(Vertex vertex) const {
    return std::span(edges_).subspan(vertices_[vertex].first_edge, vertices_[vertex].edge_count);
}

Diagram::Vertex Diagram::follow(Vertex vertex, std::uint32_t value) const {
    const std::span<const Edge> choices = edges(vertex);
    if (value < choices.size() && choices[value].value == value) {
        return choices[value].child;
    }
    const auto found = std::ranges::lower_bound(choices, value, {}, &Edge::value);
    return found != choices.end() && found->value == value ? found->child : dead;
}

Count Diagram::count() const {
    if (size() < 0x1p64L) {
        return exact_count(Natural(static_cast<std::uint64_t>(size())));
    }
    std::vector<Natural> paths(root_ + 1);
    paths[end] = Natural(1);
    for (Vertex vertex = end + 1; vertex <= root_; ++vertex) {
        for (const Edge& edge : edges(vertex)) {
            paths[vertex].add(paths[edge.child]);
        }
    }
    return exact_count(std::move(paths[root_]));
}

bool Diagram::contains(const Point& point) const {
    if (point.size() != order_.size()) {
        return false;
    }
    Vertex vertex = root_;
    for (const std::size_t parameter : order_) {
        vertex = follow(vertex, point[parameter]);
    }
    return vertex == end;
}

std::optional<Point> Diagram::first() const {
    if (root_ == dead) {
        return std::nullopt;
    }
    // The least completion of each vertex, found from the bottom up. Two completions are compared along their paths
    // for the earliest parameter in which they differ.
    std::vector<Edge> least(root_ + 1);
    const auto precedes = [&](Edge a, Edge b, std::size_t layer) {
        std::size_t earliest = order_[layer];
        bool is_less = a.value < b.value;
        while (a.child != b.child) {
            a = least[a.child];
            b = least[b.child];
            if (order_[++layer] < earliest && a.value != b.value) {
                earliest = order_[layer];
                is_less = a.value < b.value;
            }
        }
        return is_less;
    };
    const bool is_declared = std::ranges::is_sorted(order_);
    std::vector<std::size_t> layers(root_ + 1, order_.size());
    for (Vertex vertex = end + 1; vertex <= root_; ++vertex) {
        least[vertex] = edges(vertex).front();
        layers[vertex] = layers[least[vertex].child] - 1;
        for (const Edge& edge : edges(vertex).subspan(1)) {
            if (!is_declared && precedes(edge, least[vertex], layers[vertex])) {
                least[vertex] = edge;
            }
        }
    }
    Point point(order_.size());
    Vertex vertex = root_;
    for (const std::size_t parameter : order_) {
        point[parameter] = least[vertex].value;
        vertex = least[vertex].child;
    }
    return point;
}

const Diagram::Edge& Diagram::pick(Vertex vertex, long double& rank) const {
    const std::span<const Edge> choices = edges(vertex);
    for (const Edge& edge : choices.first(choices.size() - 1)) {
        if (rank < vertices_[edge.child].paths) {
            return edge;
        }
        rank -= vertices_[edge.child].paths;
    }
    return choices.back();
}

void Diagram::sample(Random& random, Point& point) const {
    point.resize(order_.size());
    Vertex vertex = root_;
    for (const std::size_t parameter : order_) {
        const Fan& fan = vertices_[vertex];
        long double rank = fan.is_even ? 0 : random.uniform() * fan.paths;
        const Edge& edge = fan.is_even ? edges(vertex)[random.below(fan.edge_count)] : pick(vertex, rank);
        point[parameter] = edge.value;
        vertex = edge.child;
    }
}

void Diagram::unrank(std::uint64_t rank, Point& point) const {
    point.resize(order_.size());
    Vertex vertex = root_;
    auto rest = static_cast<long double>(rank);
    for (const std::size_t parameter : order_) {
        const Edge& edge = pick(vertex, rest);
        point[parameter] = edge.value;
        vertex = edge.child;
    }
}

std::vector<Point> Diagram::neighbours(const Point& point) const {
    std::vector<Vertex> path{root_};
    for (const std::size_t parameter : order_) {
        path.push_back(follow(path.back(), point[parameter]));
    }
    std::vector<Point> found;
    for (std::size_t layer = 0; layer < order_.size(); ++layer) {
        for (const Edge& edge : edges(path[layer])) {
            // Once it rejoins the point's own path, it shares that path's fate.
            Vertex vertex = edge.child;
            for (std::size_t below = layer + 1; below < order_.size() && vertex != dead; ++below) {
                if (vertex == path[below]) {
                    vertex = path.back();
                    break;
                }
                vertex = follow(vertex, point[order_[below]]);
            }
            if (vertex == end && edge.value != point[order_[layer]]) {
                found.emplace_back(point)[order_[layer]] = edge.value;
            }
        }
    }
    return found;
}

const Point* Diagram::Cursor::next() {
    const std::vector<std::size_t>& order = diagram_->order_;
    if (std::exchange(started_, true)) {
        while (!path_.empty() && path_.back().size() == 1) {
            path_.pop_back();
        }
        if (path_.empty()) {
            return nullptr;
        }
        path_.back() = path_.back().subspan(1);
        point_[order[path_.size() - 1]] = path_.back().front().value;
    } else if (diagram_->root_ == dead) {
        return nullptr;
    }
    while (path_.size() < order.size()) {
        path_.push_back(diagram_->edges(path_.empty() ? diagram_->root_ : path_.back().front().child));
        point_[order[path_.size() - 1]] = path_.back().front().value;
    }
    return &point_;
}

} // namespace paretune::space
