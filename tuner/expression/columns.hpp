#pragma once

#include "tuner/expression/evaluator.hpp"

#include <unordered_map>

namespace paretune::expression {

/// The values of one node at consecutive indices, all of one numeric kind.
struct Column {
    static constexpr std::size_t lanes = 256;
    Kind kind = Kind::integer;
    /// The bits of an int64 or a double.
    std::array<std::int64_t, lanes> bits;

    Value at(std::size_t lane) const { return {.kind = kind, .whole = bits[lane]}; }
};

/// Evaluates a formula for a block of indices at once, so that walking the tree costs next to nothing.
class Columns {
public:
    /// `index` is the slot of the variable that counts up.
    Columns(Evaluator& evaluator, std::size_t index);

    /// The formula at `first` and the indices after it. Null if some lane fails or the lanes differ in kind, which
    /// only evaluating them one by one can settle: a lane may have failed in a branch that it does not take.
    const Column* compute(std::int64_t first);

private:
    struct Step {
        bool varies = false;
        bool is_ready = false;
        Column column;
    };

    bool plan(const Node& node);
    const Column* fill(const Node& node);
    const Column* choose(const Node& node, Column& out);
    const Column* call(const Node& node, Column& out);

    Evaluator& evaluator_;
    std::size_t index_;
    std::int64_t first_ = 0;
    Scratch scratch_;
    std::unordered_map<const Node*, Step> steps_;
};

} // namespace paretune::expression
