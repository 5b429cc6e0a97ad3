// Chooses the parameters depth first, and applies each rule as soon as its last parameter is chosen. What the choices
// so far mean for the rest is their state: the values of the largest parts of the unfinished rules that they settle.
// For A + B + C <= 9 with A and B chosen, that is the one number A + B. Each state is explored once.

#include "tuner/space/builder.hpp"

#include <algorithm>
#include <cstring>
#include <memory_resource>
#include <unordered_map>

namespace paretune::space {
namespace {

using expression::Node;
using expression::Op;
using Vertex = Diagram::Vertex;

// Set so that a limit on work also bounds memory, at about half a byte for each unit.
constexpr Work entry_work = 100;
constexpr Work byte_work = 2;
constexpr Work choice_work = 4;

/// The keys live in the builder's arena.
using Table = std::pmr::unordered_map<std::string_view, Vertex>;

struct Layer {
    explicit Layer(std::pmr::memory_resource* arena) : states(arena) {}

    /// The rules whose last parameter is that of the layer above.
    Rules due;
    /// Together these make the state on entering this layer.
    std::vector<std::size_t> open_parameters;
    std::vector<std::pair<Rule*, const Node*>> open_parts;
    Table states;
    std::string key;
    std::vector<Diagram::Edge> edges;
};

class Builder {
public:
    Builder(const std::vector<Parameter>& parameters, std::vector<std::size_t> order, Work limit, Goal goal)
        : parameters_(parameters), order_(std::move(order)), limit_(limit), goal_(goal), diagram_(order_),
          point_(order_.size()), settled_at_(order_.size()), open_until_(order_.size()) {
        layers_.reserve(order_.size() + 1);
        for (std::size_t layer = 0; layer <= order_.size(); ++layer) {
            layers_.emplace_back(&arena_);
        }
        for (std::size_t layer = 0; layer < order_.size(); ++layer) {
            settled_at_[order_[layer]] = layer + 1;
        }
    }

    Attempt run(const Rules& rules) {
        for (Rule* rule : rules) {
            layers_[span_of(*rule).second].due.push_back(rule);
            place_parts(*rule, rule->root(), false);
        }
        for (std::size_t parameter = 0; parameter < order_.size(); ++parameter) {
            for (std::size_t layer = settled_at_[parameter]; layer < open_until_[parameter] && has_work(); ++layer) {
                layers_[layer].open_parameters.push_back(parameter);
                work_ += byte_work * sizeof parameter;
            }
        }
        diagram_.set_root(enter(0));
        if (!has_work()) {
            return {.culprits = culprits(rules), .work = work_};
        }
        return {.diagram = std::move(diagram_), .work = work_};
    }

private:
    bool has_work() const { return work_ <= limit_; }

    /// The layers on entering which the first and the last of its parameters are known.
    std::pair<std::size_t, std::size_t> span_of(const Rule& rule) const {
        std::pair<std::size_t, std::size_t> span{order_.size(), 0};
        for (const Rule::Input& input : rule.inputs()) {
            span.first = std::min(span.first, settled_at_[input.parameter]);
            span.second = std::max(span.second, settled_at_[input.parameter]);
        }
        return span;
    }

    static const Rule::Input* input_of(const Rule& rule, const Node& node) {
        const auto found = std::ranges::lower_bound(rule.inputs(), node.slot, {}, &Rule::Input::slot);
        return node.op == Op::variable && found != rule.inputs().end() && found->slot == node.slot ? &*found : nullptr;
    }

    /// Returns the layer on entering which `node` is settled. An operand settled earlier is open until then.
    std::size_t place_parts(Rule& rule, const Node& node, bool in_loop) {
        if (const Rule::Input* input = input_of(rule, node)) {
            const std::size_t parameter = input->parameter;
            // What is inside a comprehension has no value of its own, so there the parameters stand for it.
            open_until_[parameter] = std::max(open_until_[parameter], in_loop ? span_of(rule).second : 0);
            return settled_at_[parameter];
        }
        in_loop = in_loop || node.op >= Op::comprehension;
        std::vector<std::size_t> settled;
        std::size_t last = 0;
        for (const Node* operand : node.operands) {
            last = std::max(last, settled.emplace_back(place_parts(rule, *operand, in_loop)));
        }
        for (std::size_t index = 0; index < settled.size() && !in_loop; ++index) {
            const Node& operand = *node.operands[index];
            if (const Rule::Input* input = input_of(rule, operand)) {
                open_until_[input->parameter] = std::max(open_until_[input->parameter], last);
                continue;
            }
            for (std::size_t layer = settled[index]; layer > 0 && layer < last && has_work(); ++layer) {
                layers_[layer].open_parts.emplace_back(&rule, &operand);
                work_ += byte_work * sizeof layers_[layer].open_parts[0];
            }
        }
        return last;
    }

    void remember(Table& table, std::string_view key, Vertex vertex) {
        work_ += entry_work + byte_work * std::ssize(key);
        auto* kept = static_cast<char*>(arena_.allocate(key.size() + 1, 1));
        std::ranges::copy(key, kept);
        table.emplace(std::string_view(kept, key.size()), vertex);
    }

    Vertex enter(std::size_t depth) {
        Layer& layer = layers_[depth];
        work_ += choice_work;
        if (!has_work() || !all_admit(layer.due, point_, work_)) {
            return Diagram::dead;
        }
        if (depth == order_.size()) {
            return Diagram::end;
        }
        layer.key.resize(layer.open_parameters.size() * sizeof point_[0]);
        for (std::size_t index = 0; index < layer.open_parameters.size(); ++index) {
            std::memcpy(&layer.key[index * sizeof point_[0]], &point_[layer.open_parameters[index]], sizeof point_[0]);
        }
        for (const auto& [rule, part] : layer.open_parts) {
            rule->append_value(*part, point_, layer.key, work_);
        }
        work_ += 2 * choice_work + std::ssize(layer.key) / 4;
        if (const auto known = layer.states.find(layer.key); known != layer.states.end()) {
            return known->second;
        }
        const Vertex vertex = explore(depth);
        remember(layer.states, layer.key, vertex);
        return vertex;
    }

    Vertex explore(std::size_t depth) {
        std::vector<Diagram::Edge>& edges = layers_[depth].edges;
        edges.clear();
        const std::size_t parameter = order_[depth];
        const std::size_t wanted = goal_ == Goal::first_point ? 1 : SIZE_MAX;
        const std::size_t values = parameters_[parameter].values.size();
        for (std::uint32_t value = 0; value < values && edges.size() < wanted && has_work(); ++value) {
            point_[parameter] = value;
            if (const Vertex child = enter(depth + 1); child != Diagram::dead) {
                edges.push_back({value, child});
            }
        }
        if (edges.empty()) {
            return Diagram::dead;
        }
        const std::string_view shape(reinterpret_cast<const char*>(edges.data()), edges.size() * sizeof edges[0]);
        if (const auto twin = shapes_.find(shape); twin != shapes_.end()) {
            return twin->second;
        }
        const Vertex vertex = diagram_.add(edges);
        remember(shapes_, shape, vertex);
        return vertex;
    }

    Rules culprits(const Rules& rules) const {
        const std::size_t widest =
            std::ranges::max_element(layers_, {}, [](const Layer& layer) { return layer.states.size(); }) -
            layers_.begin();
        Rules found;
        std::ranges::copy_if(rules, std::back_inserter(found), [&](const Rule* rule) {
            return span_of(*rule).first <= widest && widest < span_of(*rule).second;
        });
        std::ranges::sort(found, std::greater{},
                          [&](const Rule* rule) { return span_of(*rule).second - span_of(*rule).first; });
        return found;
    }

    const std::vector<Parameter>& parameters_;
    std::vector<std::size_t> order_;
    Work limit_;
    Goal goal_;
    Work work_ = 0;
    Diagram diagram_;
    Point point_;
    /// For each parameter: the layer after its own, and the first layer whose state no longer holds it.
    std::vector<std::size_t> settled_at_;
    std::vector<std::size_t> open_until_;
    std::pmr::monotonic_buffer_resource arena_;
    std::vector<Layer> layers_;
    Table shapes_{&arena_};
};

} // namespace

Attempt build_diagram(const std::vector<Parameter>& parameters, const Rules& rules, std::vector<std::size_t> order,
                      Work limit, Goal goal) {
    return Builder(parameters, std::move(order), limit, goal).run(rules);
}

std::vector<std::size_t> clustered_order(std::size_t parameters, const Rules& rules) {
    std::vector<std::vector<std::size_t>> readers(parameters);
    std::vector<std::size_t> missing;
    for (const Rule* rule : rules) {
        for (const Rule::Input& input : rule->inputs()) {
            readers[input.parameter].push_back(missing.size());
        }
        missing.push_back(rule->inputs().size());
    }
    std::vector<std::size_t> order;
    std::vector<bool> placed(parameters);
    // When each rule last gained a parameter, or 0.
    std::vector<std::ptrdiff_t> touched(rules.size());
    const auto place = [&](std::size_t parameter) {
        if (!placed[parameter]) {
            placed[parameter] = true;
            order.push_back(parameter);
            for (const std::size_t rule : readers[parameter]) {
                --missing[rule];
                touched[rule] = std::ssize(order);
            }
        }
    };
    const auto rank = [&](std::size_t rule) { return std::tuple(touched[rule] == 0, missing[rule], -touched[rule]); };
    std::vector<std::size_t> unfinished = declared_order(rules.size());
    while (std::erase_if(unfinished, [&](std::size_t rule) { return missing[rule] == 0; }), !unfinished.empty()) {
        for (const Rule::Input& input : rules[std::ranges::min(unfinished, {}, rank)]->inputs()) {
            place(input.parameter);
        }
    }
    std::ranges::for_each(declared_order(parameters), place);
    return order;
}

} // namespace paretune::space
