#include "tuner/cli/commands/check_launches.hpp"

#include "tuner/program/command_plan.hpp"
#include "tuner/program/fill_check.hpp"
#include "tuner/program/kernel_plan.hpp"

#include <algorithm>

namespace paretune::cli {
namespace {

using program::Program;
using program::Workload;

constexpr std::size_t most_planned = 2000;

std::string describe(const Bindings& config, const Workload& workload, const program::Refusal& refusal) {
    return fmt::format("{}{}{}: {}", to_text(config), workload.dataset.empty() ? "" : " on ", workload.dataset,
                       refusal.reason);
}

void check_default(const Program& program, const Workload& workload, const Bindings& config) {
    const auto plan = program::plan_kernel(program, workload, config);
    if (const auto* refusal = std::get_if<program::Refusal>(&plan)) {
        throw InputError("{}: the default cannot be launched: {}", program.file.string(),
                         describe(config, workload, *refusal));
    }
    program::plan_buffers(program, workload);
    program::plan_reference(program, workload, config);
    program::check_fills(program, workload, config);
}

/// Why `config` cannot be launched, or nothing.
std::string obstacle(const Program& program, std::span<const Workload> workloads, const Bindings& config) {
    for (const Workload& workload : workloads) {
        const auto plan = program::plan_kernel(program, workload, config);
        if (const auto* refusal = std::get_if<program::Refusal>(&plan)) {
            return describe(config, workload, *refusal);
        }
    }
    return {};
}

std::vector<std::string> check_commands(const Program& program, const program::CommandBody& body) {
    const auto is_placed = [&](std::string_view name) { return build_uses(body, name) || run_uses(body, name); };
    std::vector<std::string> warnings;
    for (const space::Parameter& parameter : program.space.parameters) {
        if (is_placed(parameter.name) || !parameter.clock.empty() || (parameter.is_flag && is_placed("flags")) ||
            (body.cores && std::ranges::count(body.cores->variables(), parameter.name) != 0)) {
            continue;
        }
        const std::string warning =
            parameter.is_flag
                ? R"(the flags reach no command; put {flags} in "build")"
                : fmt::format(R"({0} reaches no command; put {{{0}}} in "build", "run" or "env")", parameter.name);
        if (std::ranges::count(warnings, warning) == 0) {
            warnings.push_back(warning);
        }
    }
    for (const std::string& metric : body.presumed) {
        warnings.push_back(
            fmt::format(R"(the metric {} is unknown until the program reports it; list it under "reports")", metric));
    }
    return warnings;
}

} // namespace

std::vector<std::string> check_launches(const Program& program, std::span<const Workload> workloads,
                                        const space::Space& space, const space::Point& start) {
    if (const auto* command = std::get_if<program::CommandBody>(&program.body)) {
        try {
            plan_cores(program, workloads.front(), space.config(start));
        } catch (const InputError& error) {
            throw InputError("{}: the default cannot be run: {}", program.file.string(), error.what());
        }
        return check_commands(program, *command);
    }
    if (!std::holds_alternative<program::KernelBody>(program.body)) {
        return {};
    }
    for (const Workload& workload : workloads) {
        check_default(program, workload, space.config(start));
    }

    const bool plans_all = space.valid().exact && space.valid().value <= most_planned;
    const std::size_t wanted = space.valid().exact ? most_planned : most_planned / 100;
    const auto next = space.walk();
    Random random(0);
    std::size_t planned = 0;
    std::size_t refused = 0;
    std::string example;
    for (; planned < wanted; ++planned) {
        const std::optional<space::Point> point = plans_all ? next() : space.sample(random);
        if (!point) {
            break;
        }
        std::string reason = obstacle(program, workloads, space.config(*point));
        if (!reason.empty() && refused++ == 0) {
            example = std::move(reason);
        }
    }
    if (refused == 0) {
        return {};
    }
    return {fmt::format("{} of {} {} configurations cannot be launched, such as {}", refused, planned,
                        plans_all ? "valid" : "sampled", example)};
}

} // namespace paretune::cli
