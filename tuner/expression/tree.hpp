#pragma once

#include "tuner/expression/value.hpp"

#include <array>
#include <deque>
#include <memory>
#include <span>

namespace paretune::expression {

enum class Op : std::uint8_t {
    // Two operands, both evaluated.
    add,
    subtract,
    multiply,
    divide,
    floor_divide,
    modulo,
    power,
    shift_left,
    shift_right,
    bit_and,
    bit_xor,
    bit_or,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    in,
    not_in,
    // Two operands, the second evaluated only if needed.
    logical_and,
    logical_or,
    // One operand.
    negate,
    plus,
    invert,
    logical_not,
    constant,
    variable,
    /// Operands: the condition and the two branches.
    conditional,
    list,
    tuple,
    index,
    /// Operands: the sequence, then each of start, stop and step, which is `omitted` if left out.
    slice,
    omitted,
    call,
    /// Operands: `loop` and `filter` clauses, then the element.
    comprehension,
    /// A comprehension that `any` or `all` reads only up to the first true or false element.
    until_true,
    until_false,
    loop,
    filter,
};

/// Of the operators, in the order of Op.
inline constexpr std::array<std::string_view, 26> spellings{
    "+",  "-", "*",  "/",  "//", "%",  "**",     "<<",  ">>", "&", "^", "|", "<",
    "<=", ">", ">=", "==", "!=", "in", "not in", "and", "or", "-", "+", "~", "not"};

inline std::string_view spelling(Op op) {
    return spellings[static_cast<std::size_t>(op)];
}

struct Function;

struct Node {
    Op op = Op::constant;
    /// Where a variable or a loop's variable is kept.
    std::uint32_t slot = 0;
    Value constant;
    /// A chain such as `a < b < c` becomes `a < b and b < c`, so an operand may have two parents.
    std::vector<Node*> operands;
    const Function* function = nullptr;
    /// Of a variable, a loop's variable or a function.
    std::string name;
    std::size_t position = 0;
    /// The nodes at and below this one, and the longest path down.
    std::int64_t weight = 1;
    int depth = 1;
};

struct Tree {
    std::string text;
    const Node* root = nullptr;
    /// The first slots, in order of appearance. Loop variables take the rest.
    std::vector<std::string> variables;
    std::size_t slots = 0;
    std::deque<Node> nodes;
    Scratch constants;
};

/// Throws InputError.
std::shared_ptr<const Tree> parse(std::string_view text, std::span<const std::string> names);

/// Gives each name below `root` its slot, constant or function. Throws InputError.
void resolve(Tree& tree, Node& root, std::span<const std::string> names);

/// `text` in quotes, shortened to the part around `position` if it is long.
std::string excerpt(std::string_view text, std::size_t position = 0);

/// Throws InputError for a fault at a byte of `text`.
[[noreturn]] void refuse(std::string_view text, std::size_t position, std::string_view fault);

} // namespace paretune::expression
