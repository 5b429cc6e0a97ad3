#include "tuner/learn/c_condition.hpp"

#include "tuner/expression/evaluator.hpp"
#include "tuner/expression/functions.hpp"
#include "tuner/learn/c_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <unordered_map>

namespace paretune::learn {
namespace {

using expression::Kind;
using expression::Node;
using expression::Op;
using expression::Value;

constexpr std::size_t longest_code = 20'000;
constexpr std::int64_t most_items = 256;
/// C compilers need not take deeper brackets than 63.
constexpr int deepest = 25;

struct Untranslatable {};

class Translator {
public:
    Translator(const Rules& rules, const expression::Expression& formula, const Bindings& known, const CInputs& inputs,
               int depth)
        : rules_(rules), known_(known), inputs_(inputs), evaluator_(formula, known), depth_(depth + root().depth) {
        if (depth_ > deepest && !is_known(root())) {
            throw Untranslatable();
        }
    }

    const Node& root() const { return *evaluator_.tree().root; }

    /// An int that is 0 or 1.
    std::string truth(const Node& node) {
        if (is_known(node)) {
            const std::optional<Value> value = value_of(node);
            return !value ? "($fail(&bad) > 0)" : value->truth() ? "1" : "0";
        }
        if (node.op >= Op::less && node.op <= Op::not_equal) {
            return checked(fmt::format("({} {} {})", number(node, 0), spelling(node.op), number(node, 1)));
        }
        switch (node.op) {
        case Op::in:
            return membership(node);
        case Op::not_in:
            return fmt::format("(!{})", membership(node));
        case Op::logical_not:
            return fmt::format("(!{})", truth(*node.operands[0]));
        case Op::logical_and:
        case Op::logical_or: {
            const bool is_or = node.op == Op::logical_or;
            const std::string left = truth(*node.operands[0]);
            if (left == "0" || left == "1") {
                return (left == "1") == is_or ? left : truth(*node.operands[1]);
            }
            return checked(fmt::format("({} {} {})", left, is_or ? "||" : "&&", truth(*node.operands[1])));
        }
        default:
            return fmt::format("({} != 0)", number(node));
        }
    }

    /// A double.
    std::string number(const Node& node) {
        if (is_known(node)) {
            const std::optional<Value> value = value_of(node);
            return value ? literal(*value) : "$fail(&bad)";
        }
        return checked(node.op <= Op::bit_or ? arithmetic(node) : other(node));
    }

private:
    static std::string checked(std::string code) {
        return code.size() > longest_code ? throw Untranslatable() : std::move(code);
    }

    static std::string literal(Value value) {
        if (!value.is_number() || !(std::abs(value.number()) <= (value.is_whole() ? 0x1p53 : 1e308))) {
            throw Untranslatable();
        }
        return std::signbit(value.number()) ? fmt::format("({})", c_double(value.number())) : c_double(value.number());
    }

    /// Whether it reads no input. A loop's own variable is known wherever the loop is.
    bool is_known(const Node& node) {
        if (const auto found = is_known_.find(&node); found != is_known_.end()) {
            return found->second;
        }
        const bool is_input =
            node.op == Op::variable && node.slot < evaluator_.tree().variables.size() && !known_.contains(node.name);
        const bool result =
            !is_input && std::ranges::all_of(node.operands, [&](const Node* one) { return is_known(*one); });
        return is_known_[&node] = result;
    }

    std::optional<Value> value_of(const Node& node) {
        try {
            return evaluator_.run_strictly(node);
        } catch (const expression::EvaluationError&) {
            return std::nullopt;
        }
    }

    std::string number(const Node& node, std::size_t operand) { return number(*node.operands[operand]); }

    std::vector<std::string> items(const Node& node) {
        std::vector<std::string> all;
        if (node.op == Op::list || node.op == Op::tuple) {
            std::ranges::transform(node.operands, std::back_inserter(all),
                                   [&](const Node* one) { return number(*one); });
            return all;
        }
        const std::optional<Value> value = is_known(node) ? value_of(node) : std::nullopt;
        if (!value || !value->is_sequence() || value->sequence->length > most_items) {
            throw Untranslatable();
        }
        for (std::int64_t at = 0; at < value->sequence->length; ++at) {
            all.push_back(literal(value->sequence->at(at)));
        }
        return all;
    }

    std::string membership(const Node& node) {
        const std::string item = number(node, 0);
        // A sum, since Python evaluates every item.
        std::string code;
        for (const std::string& one : items(*node.operands[1])) {
            code = checked(fmt::format("{}({} == {}) + ", code, item, one));
        }
        return code.empty() ? throw Untranslatable() : fmt::format("({}0 > 0)", code);
    }

    std::string power(const Node& node) {
        const Node& exponent = *node.operands[1];
        if (const auto value = is_known(exponent) ? value_of(exponent) : std::nullopt;
            value && value->kind == Kind::real && value->real != std::trunc(value->real)) {
            throw Untranslatable();
        }
        return fmt::format("$power(&bad, {}, {})", number(node, 0), number(node, 1));
    }

    std::string arithmetic(const Node& node) {
        if (node.op == Op::power) {
            return power(node);
        }
        const std::string a = number(node, 0);
        const std::string b = number(node, 1);
        switch (node.op) {
        case Op::divide:
            return fmt::format("$divide(&bad, {}, {})", a, b);
        case Op::floor_divide:
            return fmt::format("$floor($divide(&bad, {}, {}))", a, b);
        case Op::modulo:
            return fmt::format("$modulo(&bad, {}, {})", a, b);
        case Op::shift_left:
        case Op::shift_right:
            return fmt::format("$shift(&bad, {}, {}, {})", a, b, node.op == Op::shift_left ? 1 : -1);
        case Op::bit_and:
        case Op::bit_xor:
        case Op::bit_or:
            return fmt::format("$bits(&bad, {}, '{}', {})", a, spelling(node.op), b);
        default:
            return fmt::format("({} {} {})", a, spelling(node.op), b);
        }
    }

    std::string variable(const std::string& name) {
        if (std::optional<std::string> input = inputs_.number(name)) {
            return std::move(*input);
        }
        const auto definition = std::ranges::find(rules_.definitions, name, &Rules::Definition::name);
        if (definition == rules_.definitions.end()) {
            throw Untranslatable();
        }
        Translator inner(rules_, definition->formula, known_, inputs_, depth_);
        return inner.number(inner.root());
    }

    std::string element(const Node& node) {
        if (!is_known(*node.operands[0])) {
            throw Untranslatable();
        }
        const std::vector<std::string> all = items(*node.operands[0]);
        const std::string index = number(node, 1);
        std::string code = "(";
        for (std::size_t at = 0; at < all.size(); ++at) {
            code = checked(
                fmt::format("{0}{1} == {2} || {1} == -{3} ? {4} : ", code, index, at, all.size() - at, all[at]));
        }
        return code + "$fail(&bad))";
    }

    std::string call(const Node& node) {
        static const std::map<std::string_view, std::string_view> forms{
            {"abs", "$larger({0}, -{0})"},
            {"bool", "({0} != 0 ? 1.0 : 0.0)"},
            {"ceil_div", "(-$floor($divide(&bad, -{0}, {1})))"},
            {"float", "{0}"},
            {"int", "({0} < 0 ? -$floor(-{0}) : $floor({0}))"},
            {"math.ceil", "(-$floor(-{0}))"},
            {"math.fabs", "$larger({0}, -{0})"},
            {"math.floor", "$floor({0})"},
            {"max", "$larger({0}, {1})"},
            {"min", "(-$larger(-{0}, -{1}))"},
            {"round_up", "(-$floor($divide(&bad, -{0}, {1})) * {1})"}};
        const std::string_view name = node.function->name;
        if (name == "pow" && node.operands.size() == 2) {
            return power(node);
        }
        const auto form = forms.find(name);
        if (form == forms.end()) {
            throw Untranslatable();
        }
        const bool takes_many = name == "min" || name == "max";
        std::vector<std::string> arguments =
            takes_many && node.operands.size() == 1 ? items(*node.operands[0]) : std::vector<std::string>();
        for (std::size_t at = 0; at < node.operands.size() && (!takes_many || node.operands.size() > 1); ++at) {
            arguments.push_back(number(node, at));
        }
        if (arguments.empty() || arguments.size() > deepest) {
            throw Untranslatable();
        }
        std::string code =
            takes_many || arguments.size() > 1 ? arguments[0] : fmt::format(fmt::runtime(form->second), arguments[0]);
        for (const std::string& next : arguments | std::views::drop(1)) {
            code = checked(fmt::format(fmt::runtime(form->second), code, next));
        }
        return code;
    }

    std::string other(const Node& node) {
        if (node.op <= Op::not_in || node.op == Op::logical_not) {
            return fmt::format("({} ? 1.0 : 0.0)", truth(node));
        }
        switch (node.op) {
        case Op::logical_and:
            return fmt::format("({} ? {} : 0.0)", truth(*node.operands[0]), number(node, 1));
        case Op::logical_or:
            return fmt::format("({} ? {} : {})", truth(*node.operands[0]), number(node, 0), number(node, 1));
        case Op::conditional:
            return fmt::format("({} ? {} : {})", truth(*node.operands[0]), number(node, 1), number(node, 2));
        case Op::negate:
            return fmt::format("(-{})", number(node, 0));
        case Op::plus:
            return number(node, 0);
        case Op::invert:
            return fmt::format("$bits(&bad, {}, '^', -1.0)", number(node, 0));
        case Op::variable:
            return variable(node.name);
        case Op::index:
            return element(node);
        case Op::call:
            return call(node);
        default:
            throw Untranslatable();
        }
    }

    const Rules& rules_;
    const Bindings& known_;
    const CInputs& inputs_;
    expression::Evaluator evaluator_;
    int depth_;
    std::unordered_map<const Node*, bool> is_known_;
};

/// Each may call only those after it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> helpers{{
    {"$log2(", R"(static inline double $log2(double x) {
    double whole = 0, sum = 0, z;
    int k;
    x = x > 1e300 ? 1e300 : x > 7.888609052210118e-31 ? x : 7.888609052210118e-31;
    for (; x > 256; x /= 256) whole += 8;
    for (; x > 1.5; x /= 2) whole += 1;
    for (; x < 0.75; x *= 2) whole -= 1;
    z = (x - 1) / (x + 1);
    for (k = 23; k > 0; k -= 2) sum = sum * z * z + 1.0 / k;
    return whole + 2.8853900817779268 * z * sum;
})"},
    {"$larger(", R"(static inline double $larger(double a, double b) {
    return a > b ? a : b;
})"},
    {"$bits(", R"(static inline double $bits(int* bad, double a, char op, double b) {
    long long x, y;
    if (!(a * a < 8e31 && b * b < 8e31) || a != $floor(a) || b != $floor(b)) return $fail(bad);
    x = (long long)a;
    y = (long long)b;
    return (double)(op == '&' ? x & y : op == '|' ? x | y : x ^ y);
})"},
    {"$shift(", R"(static inline double $shift(int* bad, double a, double b, double sign) {
    return b < 0 || a != $floor(a) ? $fail(bad) : $floor(a * $power(bad, 2, sign * (b < 100 ? b : 100)));
})"},
    {"$power(", R"(static inline double $power(int* bad, double a, double b) {
    double product = 1, left = b < 0 ? -b : b;
    if (!(left <= 1024) || b != $floor(b)) return $fail(bad);
    for (; left > 0; left -= 1) product *= a;
    return b < 0 ? $divide(bad, 1, product) : product;
})"},
    {"$modulo(", R"(static inline double $modulo(int* bad, double a, double b) {
    return a - b * $floor($divide(bad, a, b));
})"},
    {"$divide(", R"(static inline double $divide(int* bad, double a, double b) {
    return b != 0 ? a / b : $fail(bad);
})"},
    {"$floor(", R"(static inline double $floor(double x) {
    const double cut = x > -9e15 && x < 9e15 ? (double)(long long)x : x;
    return cut > x ? cut - 1 : cut;
})"},
    {"$fail(", R"(static inline double $fail(int* bad) {
    *bad = 1;
    return 1;
})"},
}};

} // namespace

std::optional<std::string> c_condition(const Rules& rules, const expression::Expression& constraint,
                                       const Bindings& config, const CInputs& inputs) {
    const Bindings known = rules.completed(config);
    try {
        Translator translator(rules, constraint, known, inputs, 0);
        return translator.truth(translator.root());
    } catch (const Untranslatable&) {
        return std::nullopt;
    }
}

std::optional<std::string> c_number(const Rules& rules, const std::string& name, const Bindings& config,
                                    const CInputs& inputs) {
    const Bindings known = rules.completed(config);
    try {
        Translator translator(rules, expression::Expression(name, {&name, 1}), known, inputs, 0);
        return translator.number(translator.root());
    } catch (const Untranslatable&) {
        return std::nullopt;
    }
}

std::string c_helpers(std::string_view code) {
    std::string text;
    for (const auto& [call, definition] : helpers) {
        if (code.find(call) != std::string_view::npos || text.find(call) != std::string::npos) {
            text.insert(0, std::string(definition) + "\n\n");
        }
    }
    return text;
}

} // namespace paretune::learn
