#include "tuner/space/faults.hpp"

#include "tuner/space/solver.hpp"

#include <algorithm>

namespace paretune::space {
namespace {

/// The suspect's fault at a point that no constraint rules out, or nothing if there is no such point. When that is too
/// much work to decide, the fault stands as it was seen.
std::string confirm(const Definition& definition, std::span<const Bindings> sizes, const Rule& suspect, Verdict kind,
                    Work& work) {
    if (work > full_effort) {
        return suspect.fault(kind);
    }
    std::deque<Rule> rules = make_rules(definition, sizes, false);
    work += std::ssize(rules) * std::ssize(definition.parameters);
    for (Rule& rule : rules) {
        rule.accept({Verdict::holds, Verdict::divides_by_zero, Verdict::breaks});
    }
    for (const Rule& rule : rules) {
        if (rule.constraint() != suspect.constraint()) {
            continue;
        }
        Rule faulting(rule, rule.root());
        faulting.accept({kind});
        Rules all = pointers_to(rules);
        all.push_back(&faulting);
        const std::optional<Diagram> points = solve_exactly(definition.parameters, all, full_effort / 3, work);
        if (!points) {
            return suspect.fault(kind);
        }
        if (const std::optional<Point> point = points->first()) {
            // A rule keeps the first fault that it meets, so it takes a fresh one to describe this point.
            Rule witness(rule, rule.root());
            witness.admits(*point, work);
            return witness.fault(kind);
        }
    }
    return {};
}

} // namespace

std::vector<std::string> review_faults(const Definition& definition, std::span<const Bindings> sizes,
                                       const std::deque<Rule>& rules) {
    std::vector<std::string> warnings;
    Work work = 0;
    for (const Verdict kind : {Verdict::breaks, Verdict::divides_by_zero}) {
        std::optional<std::size_t> reviewed;
        for (const Rule& rule : rules) {
            if (rule.fault(kind).empty() || std::exchange(reviewed, rule.constraint()) == rule.constraint()) {
                continue;
            }
            std::string fault = confirm(definition, sizes, rule, kind, work);
            if (fault.empty()) {
                continue;
            }
            if (kind == Verdict::breaks) {
                throw InputError("{}", fault);
            }
            warnings.push_back(std::move(fault));
        }
    }
    return warnings;
}

} // namespace paretune::space
