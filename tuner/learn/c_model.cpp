#include "tuner/learn/c_model.hpp"

#include "tuner/learn/c_text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace paretune::learn {
namespace {

struct ModelWriter {
    const Problem& problem;
    const CInputs& inputs;
    const std::function<std::size_t(const Choice&)>& place_of;

    /// It multiplies in the order that `product_at` does, and so rounds alike.
    std::string node_code(const Tree& tree, std::size_t index, const std::string& indent) const {
        const Tree::Node& node = tree.nodes[index];
        if (node.is_leaf()) {
            return fmt::format("{}return {};\n", indent, place_of(problem.choices[node.choice]));
        }
        std::vector<std::string> above;
        std::vector<std::string> below;
        for (const Factor& factor : node.factors) {
            std::vector<std::string>& side = factor.power > 0 ? above : below;
            side.insert(side.end(), std::abs(factor.power), inputs.feature(problem.features[factor.feature]));
        }
        std::string code = fmt::format(
            "{}if ({} <= {}{}) {{\n", indent, above.empty() ? "1.0" : fmt::format("{}", fmt::join(above, " * ")),
            c_double(node.threshold), below.empty() ? "" : fmt::format(" * ({})", fmt::join(below, " * ")));
        code += node_code(tree, node.low, indent + "    ") + indent + "}\n";
        return code + node_code(tree, node.high, indent);
    }

    std::string law_code(const PowerLaw& law) const {
        std::string code;
        for (std::size_t term = 0; term < law.terms.size(); ++term) {
            const std::string value = inputs.feature(problem.features[law.terms[term].feature]);
            code += fmt::format("        const double x{} = {};\n", term,
                                law.terms[term].is_logarithm ? "$log2(" + value + ")" : value);
        }
        code += fmt::format("        int best = {};\n", place_of(problem.choices[law.choices.front()]));
        code += law.weights.empty() ? "" : "        double lowest = 0, score;\n";
        for (std::size_t rival = 0; rival < law.weights.size(); ++rival) {
            code += "        score = " + c_double(law.weights[rival].front());
            for (std::size_t term = 0; term < law.terms.size(); ++term) {
                const double weight = law.weights[rival][term + 1];
                code += fmt::format(" {} {} * x{}", weight < 0 ? '-' : '+', c_double(std::abs(weight)), term);
            }
            code += fmt::format(";\n        if (score < lowest) {{\n{}            best = {};\n        }}\n",
                                rival + 1 < law.weights.size() ? "            lowest = score;\n" : "",
                                place_of(problem.choices[law.choices[rival + 1]]));
        }
        return code + "        return best;\n";
    }
};

} // namespace

std::string c_model(const Problem& problem, const Selector& selector, const CInputs& inputs,
                    const std::function<std::size_t(const Choice&)>& place_of) {
    const ModelWriter writer{problem, inputs, place_of};
    const Tree* tree = std::get_if<Tree>(&selector.model);
    return tree != nullptr ? writer.node_code(*tree, 0, "        ")
                           : writer.law_code(std::get<PowerLaw>(selector.model));
}

} // namespace paretune::learn
