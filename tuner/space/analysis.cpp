#include "tuner/space/analysis.hpp"

#include "tuner/space/solver.hpp"

namespace paretune::space {

std::vector<Effect> analyse(const Definition& definition, std::span<const Bindings> sizes) {
    const Count all = count_all(definition.parameters);
    std::deque<Rule> rules = make_rules(definition, sizes, true);
    std::vector<Effect> effects(definition.constraints.size());

    Work work = 0;
    const auto count = [&](std::size_t first, std::size_t last) -> std::optional<Count> {
        if (work > 2 * full_effort) {
            return std::nullopt;
        }
        Rules chosen = pointers_to(rules);
        std::erase_if(chosen,
                      [&](const Rule* rule) { return rule->constraint() < first || rule->constraint() > last; });
        // Effort falls as the work mounts, so that the later constraints still get estimates.
        const Work effort = std::max(full_effort - work, full_effort / 30);
        const std::optional<Solution> solution = solve(definition.parameters, chosen, effort / 2, work);
        return solution ? std::optional(solution->count) : std::nullopt;
    };

    std::optional<Count> before = all;
    for (std::size_t constraint = 0; constraint < effects.size(); ++constraint) {
        Effect& effect = effects[constraint];
        effect.leaves = before && before->value == 0 ? before : count(0, constraint);
        if (before && effect.leaves) {
            effect.removes = difference(*before, *effect.leaves);
        }
        before = effect.leaves;
    }
    work = 0;
    for (std::size_t constraint = 0; constraint < effects.size(); ++constraint) {
        if (const std::optional<Count> left = constraint == 0 ? effects[0].leaves : count(constraint, constraint)) {
            effects[constraint].removes_alone = difference(all, *left);
        }
    }
    return effects;
}

} // namespace paretune::space
