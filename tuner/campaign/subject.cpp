#include "tuner/campaign/subject.hpp"

#include "support/suggest.hpp"
#include "tuner/program/values.hpp"

#include <algorithm>
#include <charconv>

namespace paretune::campaign {
namespace {

/// Whether the user's `text` means `value`: 1e-5 is 0.00001, and true is True.
bool spells(std::string_view text, const Scalar& value) {
    if (const bool* truth = std::get_if<bool>(&value); truth != nullptr && text.size() > 1) {
        return text == (*truth ? "true" : "false") || text == (*truth ? "True" : "False");
    }
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return text == to_text(value) || (error == std::errc() && end == text.data() + text.size() &&
                                      std::abs(number) < 0x1p53 && to_number(value) == number);
}

} // namespace

std::vector<repo::Context> Subject::contexts(const std::string& fingerprint, const repo::Platform& platform) const {
    std::vector<repo::Context> all;
    std::ranges::transform(workloads, std::back_inserter(all), [&](const program::Workload& workload) {
        return repo::Context{program.name,          fingerprint,    workload.dataset,
                             workload.dataset_hash, workload.sizes, platform};
    });
    return all;
}

Subject load_subject(const SubjectChoice& choice) {
    program::Program program = program::load(choice.program);
    measure::Goal goal(program, choice.objectives, choice.requirements);
    std::vector<program::Workload> workloads;
    for (program::Workload& workload : bind_workloads(program, choice.datasets, choice.sizes)) {
        const auto is_same = [&](const program::Workload& other) {
            return other.dataset_hash == workload.dataset_hash && other.sizes == workload.sizes;
        };
        if (std::ranges::none_of(workloads, is_same)) {
            workloads.push_back(std::move(workload));
        }
    }
    space::Space space = make_space(program, workloads);
    return {std::move(program), std::move(workloads), std::move(space), std::move(goal)};
}

Bindings in_own_terms(const program::Program& program, const Bindings& config) {
    Bindings own;
    for (const auto& [name, values, is_flag, clock] : program.space.parameters) {
        const auto given = config.find(name);
        if (given == config.end() && values.size() == 1) {
            own[name] = values.front();
        } else if (given != config.end()) {
            auto value = std::ranges::find(values, given->second);
            if (value == values.end()) {
                value = std::ranges::find(values, program::identity(given->second), program::identity);
            }
            own[name] = value == values.end() ? given->second : *value;
        }
    }
    return own;
}

Bindings apply_settings(const Subject& subject, Bindings base, std::span<const std::string> settings) {
    const std::vector<space::Parameter>& parameters = subject.space.parameters();
    for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos) {
            throw InputError("--set {}: write it as NAME=VALUE", setting);
        }
        const std::string name = setting.substr(0, equals);
        const std::string text = setting.substr(equals + 1);
        const auto parameter = std::ranges::find(parameters, name, &space::Parameter::name);
        std::vector<std::string> choices;
        if (parameter == parameters.end()) {
            std::ranges::transform(parameters, std::back_inserter(choices), &space::Parameter::name);
            throw InputError("--set {}: {} has no such parameter; {}", setting, subject.program.name,
                             suggest(name, choices));
        }
        const auto value =
            std::ranges::find_if(parameter->values, [&](const Scalar& one) { return spells(text, one); });
        if (value == parameter->values.end()) {
            std::ranges::transform(parameter->values, std::back_inserter(choices),
                                   [](auto& one) { return to_text(one); });
            throw InputError("--set {}: {} does not declare that value; add it there, or {}", setting,
                             subject.program.file.string(), suggest(text, choices));
        }
        base[name] = *value;
    }
    if (subject.space.find(base)) {
        return base;
    }
    for (const space::Parameter& parameter : parameters) {
        if (!base.contains(parameter.name)) {
            throw InputError("{}: {} gives no value to the parameter {}; use --set instead",
                             subject.program.file.string(), to_text(base), parameter.name);
        }
        if (std::ranges::count(parameter.values, base.at(parameter.name)) == 0) {
            throw InputError("{}: {} is not among its configurations; add {} to the values of {}",
                             subject.program.file.string(), to_text(base), to_text(base.at(parameter.name)),
                             parameter.name);
        }
    }
    for (const program::Workload& workload : subject.workloads) {
        Bindings values = base;
        values.insert(workload.sizes.begin(), workload.sizes.end());
        for (const expression::Expression& constraint : subject.program.space.constraints) {
            if (!constraint.holds(values)) {
                throw InputError("{}: {} breaks the constraint \"{}\"; choose other values",
                                 subject.program.file.string(), to_text(base), constraint.text());
            }
        }
    }
    throw InputError("{}: {} is not among its configurations", subject.program.file.string(), to_text(base));
}

} // namespace paretune::campaign
