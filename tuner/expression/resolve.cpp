#include "support/error.hpp"
#include "support/suggest.hpp"
#include "tuner/expression/functions.hpp"
#include "tuner/expression/tree.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

namespace paretune::expression {
namespace {

struct Constant {
    std::string_view name;
    double value;
};

// A bare "e" or "inf" is more likely a mistyped parameter.
constexpr auto constants = std::to_array<Constant>(
    {{"pi", std::numbers::pi}, {"math.pi", std::numbers::pi}, {"math.e", std::numbers::e}, {"math.inf", HUGE_VAL}});

const Function* find_function(const std::string& name) {
    for (const std::string& spelt : {name, "math." + name}) {
        if (const auto found = std::ranges::find(functions(), spelt, &Function::name); found != functions().end()) {
            return &*found;
        }
    }
    return nullptr;
}

class Resolver {
public:
    Resolver(Tree& tree, std::span<const std::string> names) : tree_(tree), names_(names) {}

    void run(Node& root) {
        visit(root);
        // Loop variables come after the others, whose number is known only now.
        tree_.slots = tree_.variables.size();
        for (Node* loop : loops_) {
            loop->slot = tree_.slots++;
        }
        for (const auto& [use, loop] : uses_) {
            use->slot = loop->slot;
        }
    }

private:
    [[noreturn]] void fail(const Node& node, std::string_view fault) const { refuse(tree_.text, node.position, fault); }

    Node* loop_over(const std::string& name) const {
        const auto found = std::ranges::find(scope_.rbegin(), scope_.rend(), name, &Node::name);
        return found == scope_.rend() ? nullptr : *found;
    }

    bool is_given(const std::string& name) const { return std::ranges::find(names_, name) != names_.end(); }

    void visit(Node& node) {
        if (node.op == Op::variable) {
            variable(node);
        } else if (node.op == Op::call) {
            call(node);
        }
        const std::size_t outer = scope_.size();
        for (Node* operand : node.operands) {
            visit(*operand);
            if (operand->op == Op::loop) {
                scope_.push_back(operand);
                loops_.push_back(operand);
            }
        }
        scope_.resize(outer);
    }

    void variable(Node& node) {
        if (Node* loop = loop_over(node.name)) {
            uses_.emplace_back(&node, loop);
        } else if (const auto known = slots_.find(node.name); known != slots_.end()) {
            node.slot = known->second;
        } else if (is_given(node.name)) {
            node.slot = slots_[node.name] = tree_.variables.size();
            tree_.variables.push_back(node.name);
        } else if (const auto* found = std::ranges::find(constants, node.name, &Constant::name);
                   found != constants.end()) {
            node.op = Op::constant;
            node.constant = Value::of(found->value);
        } else {
            fail(node, fmt::format("unknown name {}; {}", excerpt(node.name), remedy(node.name)));
        }
    }

    std::string remedy(const std::string& name) const {
        if (name == "true" || name == "false") {
            return name == "true" ? "write True" : "write False";
        }
        if (find_function(name) != nullptr) {
            return fmt::format("it is a function, so write {}(...)", name);
        }
        std::vector<std::string> choices(names_.begin(), names_.end());
        for (const Node* loop : scope_) {
            choices.push_back(loop->name);
        }
        return choices.empty() ? "no names are defined here, and a string needs 'quotes'" : suggest(name, choices);
    }

    void call(Node& node) const {
        if (loop_over(node.name) != nullptr || is_given(node.name)) {
            fail(node, fmt::format("\"{}\" is a variable here and cannot be called; rename it, or write \"*\" to "
                                   "multiply",
                                   node.name));
        }
        node.function = find_function(node.name);
        if (node.function == nullptr) {
            std::vector<std::string> choices;
            for (const Function& function : functions()) {
                choices.emplace_back(function.name.substr(function.name.find('.') + 1));
            }
            fail(node, fmt::format("unknown function {}; {}", excerpt(node.name),
                                   suggest(node.name.substr(node.name.rfind('.') + 1), choices)));
        }
        const std::size_t given = node.operands.size();
        const std::size_t allowed = std::clamp(given, node.function->fewest_arguments, node.function->most_arguments);
        if (given != allowed) {
            fail(node, fmt::format("{} takes at {} {} argument{}, not {}", node.name,
                                   given < allowed ? "least" : "most", allowed, allowed == 1 ? "" : "s", given));
        }
    }

    Tree& tree_;
    std::span<const std::string> names_;
    std::map<std::string, std::uint32_t> slots_;
    std::vector<Node*> scope_;
    std::vector<Node*> loops_;
    std::vector<std::pair<Node*, Node*>> uses_;
};

} // namespace

void resolve(Tree& tree, Node& root, std::span<const std::string> names) {
    Resolver(tree, names).run(root);
}

} // namespace paretune::expression
