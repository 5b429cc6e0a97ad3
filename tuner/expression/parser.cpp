#include "support/error.hpp"
#include "tuner/expression/lexer.hpp"
#include "tuner/expression/tree.hpp"

#include <algorithm>
#include <numeric>

namespace paretune::expression {
namespace {

constexpr int max_nesting = 200;
constexpr int max_depth = 2000;

/// From loosest to tightest.
enum Level { either, both, negation, comparison, bit_or, bit_xor, bit_and, shift, sum, product, sign, exponent };

constexpr std::array levels{sum,        sum,        product,    product,    product,    product,
                            exponent,   shift,      shift,      bit_and,    bit_xor,    bit_or,
                            comparison, comparison, comparison, comparison, comparison, comparison,
                            comparison, comparison, both,       either};

struct Fold {
    std::string_view name;
    Op op;
    Value start;
};

constexpr auto folds = std::to_array<Fold>({{"sum", Op::add, {Kind::integer, {0}}},
                                            {"prod", Op::multiply, {Kind::integer, {1}}},
                                            {"math.prod", Op::multiply, {Kind::integer, {1}}},
                                            {"any", Op::bit_or, {Kind::boolean, {0}}},
                                            {"all", Op::bit_and, {Kind::boolean, {1}}}});

class Parser {
public:
    explicit Parser(Tree& tree) : tree_(tree), tokens_(tokenize(tree.text)) {}

    Node& whole() {
        Node* root = expression();
        if (sees(",")) {
            root = display(Op::tuple, items(root, ""));
        }
        if (peek().type != Token::Type::end) {
            unexpected("an operator");
        }
        return *root;
    }

private:
    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
    bool sees(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
    [[noreturn]] void fail(std::string_view fault) const { refuse(tree_.text, peek().position, fault); }

    [[noreturn]] void unexpected(std::string_view wanted) const {
        fail(fmt::format("expected {}, not {}{}", wanted,
                         peek().type == Token::Type::end ? "the end" : excerpt(peek().text),
                         sees("is") ? "; compare with \"==\"" : ""));
    }

    bool accept(std::string_view text) {
        const bool found = sees(text);
        at_ += found ? 1 : 0;
        return found;
    }

    void expect(std::string_view text) {
        if (!accept(text)) {
            unexpected(excerpt(text));
        }
    }

    std::string name() {
        if (peek().type != Token::Type::name) {
            unexpected("a name");
        }
        return std::string(tokens_[at_++].text);
    }

    Node* make(Op op, std::vector<Node*> operands = {}) {
        Node& node = tree_.nodes.emplace_back(Node{.op = op, .operands = std::move(operands)});
        // The clauses of a comprehension nest when it runs.
        const int clauses = op == Op::comprehension ? static_cast<int>(node.operands.size()) : 1;
        for (const Node* operand : node.operands) {
            node.weight += operand->weight;
            node.depth = std::max(node.depth, operand->depth + clauses);
        }
        if (node.depth > max_depth || node.weight > max_length) {
            fail(fmt::format("the expression is too long; at most {} operators may follow one another", max_depth));
        }
        return &node;
    }

    Node* constant(Value value) {
        Node* node = make(Op::constant);
        node->constant = value;
        return node;
    }

    /// A list or tuple, built once if it holds only literals.
    Node* display(Op op, std::vector<Node*> operands) {
        std::vector<Value> values;
        for (const Node* operand : operands) {
            if (operand->op != Op::constant) {
                return make(op, std::move(operands));
            }
            values.push_back(operand->constant);
        }
        return constant(tree_.constants.sequence(op == Op::list ? Kind::list : Kind::tuple, std::move(values)));
    }

    Node* nested(const auto& parse) {
        if (++nesting_ > max_nesting) {
            fail(fmt::format("the expression is nested more than {} deep", max_nesting));
        }
        Node* node = parse();
        --nesting_;
        return node;
    }

    Node* expression() {
        Node* chosen = binary(either);
        if (!accept("if")) {
            return chosen;
        }
        Node* condition = binary(either);
        expect("else");
        return make(Op::conditional, {condition, chosen, nested([&] { return expression(); })});
    }

    std::optional<Op> binary_operator(int lowest) {
        const bool not_in = sees("not") && sees("in", 1);
        const std::size_t index = std::ranges::find(spellings, not_in ? "not in" : peek().text) - spellings.begin();
        if (index >= levels.size() || levels[index] < lowest) {
            return std::nullopt;
        }
        at_ += not_in ? 2 : 1;
        return static_cast<Op>(index);
    }

    Node* binary(int lowest) {
        Node* left = nested([&] { return unary(lowest); });
        Node* compared = nullptr;
        while (const std::optional<Op> op = binary_operator(lowest)) {
            const Level level = levels[static_cast<std::size_t>(*op)];
            const bool is_set = (op == Op::in || op == Op::not_in) && accept("{");
            Node* right =
                nested([&] { return is_set ? bracketed("}") : binary(level == exponent ? sign : level + 1); });
            left = level == comparison && compared != nullptr
                       ? make(Op::logical_and, {left, make(*op, {compared, right})})
                       : make(*op, {left, right});
            compared = level == comparison ? right : nullptr;
        }
        return left;
    }

    Node* unary(int lowest) {
        if (lowest <= negation && accept("not")) {
            return make(Op::logical_not, {binary(negation)});
        }
        for (const Op op : {Op::negate, Op::plus, Op::invert}) {
            if (accept(spelling(op))) {
                return make(op, {binary(sign)});
            }
        }
        Node* node = atom();
        while (accept("[")) {
            node = subscript(node);
        }
        return node;
    }

    Node* subscript(Node* container) {
        const auto bound = [&] { return sees(":") || sees("]") ? make(Op::omitted) : expression(); };
        Node* start = sees(":") ? make(Op::omitted) : expression();
        if (accept("]")) {
            return make(Op::index, {container, start});
        }
        if (!accept(":")) {
            unexpected("\"]\"");
        }
        Node* stop = bound();
        Node* step = accept(":") ? bound() : make(Op::omitted);
        expect("]");
        return make(Op::slice, {container, start, stop, step});
    }

    Node* atom() {
        if (peek().type == Token::Type::literal) {
            const Scalar& literal = tokens_[at_++].literal;
            const auto* text = std::get_if<std::string>(&literal);
            return constant(text != nullptr ? tree_.constants.string(*text) : Value::borrow(literal));
        }
        if (peek().type == Token::Type::name) {
            return named();
        }
        if (accept("(")) {
            return bracketed(")");
        }
        if (accept("[")) {
            return bracketed("]");
        }
        if (sees("{")) {
            fail("braces serve only after \"in\"; write a list in [square brackets], and a name bare");
        }
        unexpected("a value");
    }

    Node* named() {
        const std::size_t position = peek().position;
        std::string word = name();
        while (accept(".")) {
            word += "." + name();
        }
        Node* node = accept("(") ? call(word) : make(Op::variable);
        node->name = std::move(word);
        node->position = position;
        return node->op == Op::call ? unroll(*node) : node;
    }

    /// Rewrites `sum([a, b, c])` as `0 + a + b + c`, and likewise its kin. A space counts such a chain by its running
    /// value, where it would have to try every combination of the list.
    Node* unroll(Node& call) {
        const std::string& name = call.name;
        const Node* only = call.operands.size() == 1 ? call.operands[0] : nullptr;
        const bool is_display = only != nullptr && (only->op == Op::list || only->op == Op::tuple);
        const std::vector<Node*>& terms = is_display ? only->operands : call.operands;
        if (terms.size() < 2 || terms.size() > max_depth / 2) {
            return &call;
        }
        if (name == "min" || name == "max") {
            return std::accumulate(terms.begin() + 1, terms.end(), terms[0], [&](Node* best, Node* term) {
                Node* pair = make(Op::call, {best, term});
                pair->name = name;
                pair->position = call.position;
                return pair;
            });
        }
        const auto* fold = std::ranges::find(folds, name, &Fold::name);
        if (!is_display || fold == folds.end()) {
            return &call;
        }
        return std::accumulate(terms.begin(), terms.end(), constant(fold->start), [&](Node* total, Node* term) {
            const bool needs_truth = fold->start.kind == Kind::boolean;
            return make(fold->op, {total, needs_truth ? make(Op::logical_not, {make(Op::logical_not, {term})}) : term});
        });
    }

    Node* call(std::string_view function) {
        if (accept(")")) {
            return make(Op::call);
        }
        Node* first = expression();
        if (!sees("for")) {
            return make(Op::call, items(first, ")"));
        }
        Node* generator = comprehension(first, ")");
        generator->op = function == "any" ? Op::until_true : function == "all" ? Op::until_false : Op::comprehension;
        return make(Op::call, {generator});
    }

    /// What follows an opening bracket.
    Node* bracketed(std::string_view closing) {
        const Op op = closing == "]" ? Op::list : Op::tuple;
        if (accept(closing)) {
            return display(op, {});
        }
        Node* first = expression();
        if (sees("for")) {
            return comprehension(first, closing);
        }
        return closing == ")" && accept(")") ? first : display(op, items(first, closing));
    }

    std::vector<Node*> items(Node* first, std::string_view closing) {
        std::vector<Node*> all{first};
        while (accept(",") && !sees(closing)) {
            all.push_back(expression());
        }
        if (!accept(closing)) {
            unexpected(closing.empty() ? "\",\"" : fmt::format("\",\" or \"{}\"", closing));
        }
        return all;
    }

    Node* comprehension(Node* element, std::string_view closing) {
        std::vector<Node*> clauses;
        while (sees("for") || sees("if")) {
            if (accept("if")) {
                clauses.push_back(make(Op::filter, {binary(either)}));
                continue;
            }
            expect("for");
            std::string variable = name();
            expect("in");
            clauses.push_back(make(Op::loop, {binary(either)}));
            clauses.back()->name = std::move(variable);
        }
        expect(closing);
        clauses.push_back(element);
        return make(Op::comprehension, std::move(clauses));
    }

    Tree& tree_;
    std::vector<Token> tokens_;
    std::size_t at_ = 0;
    int nesting_ = 0;
};

} // namespace

std::shared_ptr<const Tree> parse(std::string_view text, std::span<const std::string> names) {
    auto tree = std::make_shared<Tree>();
    tree->text = text;
    Node& root = Parser(*tree).whole();
    resolve(*tree, root, names);
    tree->root = &root;
    return tree;
}

} // namespace paretune::expression
