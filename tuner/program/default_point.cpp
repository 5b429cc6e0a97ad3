#include "tuner/program/workload.hpp"
#include "tuner/space/analysis.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

std::vector<Bindings> sizes_of(std::span<const Workload> workloads) {
    std::vector<Bindings> sizes;
    std::ranges::transform(workloads, std::back_inserter(sizes), &Workload::sizes);
    return sizes;
}

[[noreturn]] void refuse_empty_space(const Program& program, std::span<const Workload> workloads) {
    const std::vector<space::Effect> effects = space::analyse(program.space, sizes_of(workloads));
    const auto culprit = std::ranges::find_if(effects, &space::Effect::empties);
    if (culprit == effects.end()) {
        throw InputError("{}: constraints: no configuration could be found that satisfies them all; loosen them",
                         program.file.string());
    }
    const std::size_t index = culprit - effects.begin();
    throw InputError("{}: constraints[{}]: \"{}\" leaves no configuration; loosen it, or add values",
                     program.file.string(), index, program.space.constraints[index].text());
}

bool breaks(const expression::Expression& constraint, const Bindings& config, Bindings values) {
    values.insert(config.begin(), config.end());
    try {
        return !constraint.holds(values);
    } catch (const expression::EvaluationError&) {
        return true;
    }
}

} // namespace

space::Space make_space(const Program& program, std::span<const Workload> workloads) {
    try {
        return space::Space(program.space, sizes_of(workloads));
    } catch (const InputError& error) {
        throw InputError("{}: {}", program.file.string(), error.what());
    }
}

space::Point default_point(const Program& program, std::span<const Workload> workloads, const space::Space& space) {
    Bindings config = program.stated_default;
    for (const space::Parameter& parameter : program.space.parameters) {
        config.emplace(parameter.name, parameter.values.front());
    }
    const std::optional<space::Point> point = program.stated_default.empty() ? space.first() : space.find(config);
    if (point) {
        return *point;
    }
    if (program.stated_default.empty() || !space.first()) {
        refuse_empty_space(program, workloads);
    }
    for (const Workload& workload : workloads) {
        for (const expression::Expression& constraint : program.space.constraints) {
            if (breaks(constraint, config, workload.sizes)) {
                throw InputError("{}: default: {} breaks the constraint \"{}\"{}{}; choose a valid default, such as {}",
                                 program.file.string(), to_text(config), constraint.text(),
                                 workload.sizes.empty() ? "" : " with ", to_text(workload.sizes),
                                 to_text(space.config(*space.first())));
            }
        }
    }
    throw InputError("{}: default: {} is not in the space; choose another", program.file.string(), to_text(config));
}

} // namespace paretune::program
