#include "tuner/campaign/imported.hpp"

#include "tuner/campaign/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

bool has_size(const repo::Context& context, const std::string& setting) {
    return std::ranges::any_of(context.sizes, [&](const auto& size) { return setting == to_text(Bindings{size}); });
}

} // namespace

const repo::Context& choose_context(std::span<const repo::Context> contexts, const SubjectChoice& choice,
                                    std::span<const std::string> devices) {
    constexpr std::size_t most_listed = 8;
    const auto is_chosen = device_filter(devices);
    std::set<std::string> held;
    for (const repo::Context& context : contexts | std::views::reverse) {
        if (is_chosen(context.platform) &&
            std::ranges::all_of(choice.sizes, [&](const std::string& size) { return has_size(context, size); }) &&
            (choice.datasets.empty() || std::ranges::count(choice.datasets, context.dataset) > 0)) {
            return context;
        }
        if (const std::string inputs = context.sizes.empty() ? context.dataset : to_text(context.sizes);
            held.size() < most_listed) {
            held.insert(context.platform.device + (inputs.empty() ? "" : " with " + inputs));
        }
    }
    throw InputError("{} has no results for this device, dataset and size; it has some for {}", choice.program,
                     fmt::join(held, ", and for "));
}

std::vector<space::Parameter> parameters_of(const repo::Synopsis& synopsis) {
    std::vector<space::Parameter> parameters;
    for (const std::string& name : synopsis.order) {
        const std::set<Scalar>& values = synopsis.values.at(name);
        parameters.push_back({name, {values.begin(), values.end()}});
    }
    return parameters;
}

Subject imported_subject(const repo::Context& context, const repo::Synopsis& synopsis, const SubjectChoice& choice) {
    const program::NoBody body{fmt::format("{} is known only from its results; name its program file", context.program),
                               synopsis.kernel,
                               {synopsis.metrics.begin(), synopsis.metrics.end()}};
    program::Program program{
        .name = context.program, .space = {parameters_of(synopsis)}, .body = body, .fingerprint = context.fingerprint};
    for (const auto& [name, value] : context.sizes) {
        if (to_number(value)) {
            program.sizes.push_back({name, expression::Expression(to_text(value), {})});
        }
    }
    for (const auto& [metric, maximize] : synopsis.objectives) {
        program.objectives.push_back({metric, maximize});
    }
    if (program.objectives.empty()) {
        program.objectives.push_back({"time"});
    }
    space::Space space(program.space);
    measure::Goal goal(program, choice.objectives, choice.requirements);
    return {std::move(program),
            {{context.dataset, context.dataset_hash, context.sizes}},
            std::move(space),
            std::move(goal)};
}

std::string kernel_name(const program::Program& program) {
    if (const auto* body = std::get_if<program::KernelBody>(&program.body)) {
        return body->steps.front().kernel;
    }
    const auto* const none = std::get_if<program::NoBody>(&program.body);
    return none == nullptr || none->kernel.empty() ? program.name : none->kernel;
}

} // namespace paretune::campaign
