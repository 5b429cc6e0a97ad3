#pragma once

#include "tuner/expression/evaluator.hpp"
#include "tuner/space/definition.hpp"

#include <deque>
#include <optional>

namespace paretune::space {

/// Effort, in rough units of one operator evaluated. Limits use it in place of a clock, so that results repeat.
using Work = std::int64_t;

enum class Verdict { holds, fails, divides_by_zero, breaks };

/// A constraint, or one side of its "and", under one set of sizes.
class Rule {
public:
    struct Input {
        std::size_t slot;
        std::size_t parameter;
        const Scalar* values;
    };

    /// The whole constraint. The definition and the sizes outlive the rule. Throws InputError if they lack a variable.
    Rule(const Definition& definition, std::size_t constraint, const Bindings& sizes);

    /// The part of `whole` below `root`.
    Rule(const Rule& whole, const expression::Node& root);

    std::size_t constraint() const { return constraint_; }
    const expression::Node& root() const { return *root_; }

    /// The parameters that it reads, in order of appearance.
    const std::vector<Input>& inputs() const { return inputs_; }

    /// Makes `admits` true for just these verdicts, in place of `holds`.
    void accept(std::initializer_list<Verdict> verdicts);

    bool admits(const Point& point, Work& work);

    /// Appends the value of one part of the rule, or the way in which it fails.
    void append_value(const expression::Node& part, const Point& point, std::string& key, Work& work);

    /// The first case, with its values, in which `admits` met `divides_by_zero` or `breaks`. Empty if none.
    const std::string& fault(Verdict kind) const { return kind == Verdict::breaks ? breakage_ : division_; }

private:
    Verdict evaluate(const expression::Node& node, const Point& point, Work& work);

    std::size_t constraint_;
    const Definition* definition_;
    /// Shared by the parts of one constraint.
    std::shared_ptr<expression::Evaluator> evaluator_;
    const expression::Node* root_;
    std::vector<Input> inputs_;
    unsigned accepted_ = 1;
    expression::Value value_;
    std::string error_;
    std::string division_;
    std::string breakage_;
};

using Rules = std::vector<Rule*>;

/// The rules of all the constraints under each set of sizes, in the order of the constraints. Splitting at "and"
/// lets each side prune as soon as its own parameters are chosen.
std::deque<Rule> make_rules(const Definition& definition, std::span<const Bindings> sizes, bool split);

Rules pointers_to(std::deque<Rule>& rules);

bool all_admit(const Rules& rules, const Point& point, Work& work);

} // namespace paretune::space
