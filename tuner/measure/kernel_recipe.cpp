#include "tuner/measure/kernel_recipe.hpp"

#include "tuner/program/fill_check.hpp"

#include <algorithm>

namespace paretune::measure {
namespace {

Planned with_sizes(Planned planned, const program::Program& program, const program::Workload& workload) {
    if (auto* plan = std::get_if<program::KernelPlan>(&planned)) {
        plan->macros.merge(size_macros(program, workload));
    }
    return planned;
}

} // namespace

KernelRecipe recipe_of(const program::Program& program, std::span<const program::Workload> workloads,
                       const Bindings& default_config) {
    const auto& body = std::get<program::KernelBody>(program.body);
    KernelRecipe recipe{.file = program.file.string(), .source = body.source};
    std::ranges::transform(body.steps, std::back_inserter(recipe.kernels), &program::Step::kernel);
    for (const program::Workload& workload : workloads) {
        KernelRecipe::Inputs& inputs = recipe.workloads.emplace_back(plan_buffers(program, workload), workload.sizes);
        check_fills(program, workload, default_config);
        if (std::optional<program::KernelPlan> reference = plan_reference(program, workload, default_config)) {
            inputs.reference = with_sizes(std::move(*reference), program, workload);
        }
    }
    const std::vector<program::BufferPlan>& buffers = recipe.workloads.front().buffers;
    const auto lacks_expected = [](const program::BufferPlan& buffer) { return buffer.output && !buffer.expected; };
    recipe.needs_reference =
        body.reference_steps.empty() &&
        (std::ranges::any_of(buffers, lacks_expected) || std::ranges::none_of(buffers, &program::BufferPlan::output));
    recipe.plan = [&program, workloads](std::size_t workload, const Bindings& config) {
        return with_sizes(plan_kernel(program, workloads[workload], config), program, workloads[workload]);
    };
    return recipe;
}

} // namespace paretune::measure
