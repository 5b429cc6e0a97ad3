#include "tuner/program/kernel_plan.hpp"

#include "tuner/program/values.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

using expression::Expression;

const KernelBody& body_of(const Program& program) {
    const auto* const body = std::get_if<KernelBody>(&program.body);
    if (body == nullptr) {
        throw InputError("{}", std::get<NoBody>(program.body).why);
    }
    return *body;
}

const datasets::Dataset* fill_source(const Buffer& buffer, const Workload& workload) {
    if (buffer.dataset_replaces_fill && workload.data) {
        return workload.data.get();
    }
    if (buffer.fill.kind != Fill::Kind::data) {
        return nullptr;
    }
    return buffer.fill_file ? buffer.fill_file.get() : workload.data.get();
}

std::uint64_t count_in(const datasets::Dataset& data, const Buffer& buffer) {
    return std::get<std::int64_t>(data.sizes(buffer.type).at("count"));
}

std::uint64_t count_of(const Buffer& buffer, const Workload& workload, const Bindings& values) {
    if (buffer.count) {
        return amount(*buffer.count, values, "the count of " + buffer.name, 1);
    }
    const datasets::Dataset* const data = fill_source(buffer, workload);
    return count_in(data == nullptr ? *buffer.expected_file : *data, buffer);
}

bool depends_on_config(const Buffer& buffer, const Workload& workload) {
    return buffer.count && std::ranges::any_of(buffer.count->variables(),
                                               [&](const std::string& name) { return !workload.sizes.contains(name); });
}

/// Data is padded or cut only where the count follows the dataset or a parameter. Anywhere else, a difference means
/// the wrong file or the wrong type.
std::shared_ptr<const std::string> load_data(const datasets::Dataset& data, const Buffer& buffer,
                                             const Workload& workload, bool may_follow_dataset) {
    const auto follows_dataset = [&](const std::string& name) {
        return may_follow_dataset && std::ranges::count(workload.sizes_from_dataset, name) != 0;
    };
    if (!depends_on_config(buffer, workload) &&
        !(buffer.count && std::ranges::any_of(buffer.count->variables(), follows_dataset))) {
        if (const std::uint64_t count = count_of(buffer, workload, workload.sizes); count != count_in(data, buffer)) {
            throw InputError(
                "{} holds {} elements of {}, but the buffer has {}; correct the type, the sizes or the count",
                data.name(), count_in(data, buffer), buffer.type.name(), count);
        }
    }
    return std::make_shared<const std::string>(data.elements(buffer.type));
}

std::shared_ptr<const std::string> compute_expected(const Buffer& buffer, const Workload& workload) {
    constexpr std::uint64_t most_bytes = std::uint64_t{4} << 30;
    if (depends_on_config(buffer, workload)) {
        throw InputError("its count depends on a parameter, so a formula cannot say what it must hold; fix the count");
    }
    const std::uint64_t bytes = count_of(buffer, workload, workload.sizes) * buffer.type.bytes();
    if (bytes > most_bytes) {
        throw InputError("a formula gives at most {} GiB of expected values; make the buffer smaller",
                         most_bytes >> 30);
    }
    std::string content(bytes, '\0');
    materialize({.kind = Fill::Kind::formula, .formula = buffer.expected_formula->text()}, buffer.type, workload.sizes,
                std::as_writable_bytes(std::span(content)));
    return std::make_shared<const std::string>(std::move(content));
}

BufferPlan plan_buffer(const Buffer& buffer, const Workload& workload) {
    BufferPlan plan{buffer.name, buffer.type, buffer.fill, buffer.output, buffer.tolerance};
    if (!depends_on_config(buffer, workload)) {
        count_of(buffer, workload, workload.sizes);
    }
    if (const datasets::Dataset* data = fill_source(buffer, workload)) {
        plan.fill = {.kind = Fill::Kind::data, .data = load_data(*data, buffer, workload, data == workload.data.get())};
    }
    if (buffer.expected_file) {
        plan.expected = load_data(*buffer.expected_file, buffer, workload, false);
    } else if (buffer.expected_formula) {
        plan.expected = compute_expected(buffer, workload);
    }
    return plan;
}

Argument plan_argument(const StepArgument& argument, const Bindings& values) {
    Argument plan{argument.kind, argument.buffer, argument.type};
    if (argument.kind == ArgumentKind::local) {
        plan.number = amount(argument.values[0], values, "the local memory", 1);
    } else if (argument.kind == ArgumentKind::value) {
        plan.bytes.resize(argument.type.bytes());
        for (std::size_t lane = 0; lane < argument.values.size(); ++lane) {
            store_number(argument.values[lane].evaluate(values), argument.type.number,
                         &plan.bytes[lane * argument.type.number_bytes()]);
        }
    }
    return plan;
}

Launch plan_launch(const Step& step, const Bindings& values) {
    const auto range = [&](const std::vector<Expression>& formulas, std::string_view what, std::int64_t least) {
        std::vector<std::uint64_t> sizes;
        std::ranges::transform(formulas, std::back_inserter(sizes),
                               [&](const Expression& formula) { return amount(formula, values, what, least); });
        return sizes;
    };
    Launch launch{step.kernel, range(step.global, "the global size", 1), range(step.local, "the local size", 1),
                  range(step.offset, "the offset", 0)};
    for (std::size_t axis = 0; axis < launch.local.size(); ++axis) {
        if (launch.global[axis] % launch.local[axis] != 0) {
            throw InputError(
                "the global size {} is not a multiple of the local size {}; write \"round_up({}, {})\" and "
                "check the bounds in the kernel",
                launch.global[axis], launch.local[axis], step.global[axis].text(), step.local[axis].text());
        }
    }
    for (const StepArgument& argument : step.args) {
        try {
            launch.args.push_back(plan_argument(argument, values));
        } catch (const InputError& error) {
            throw InputError("args[{}]: {}", launch.args.size(), error.what());
        }
    }
    return launch;
}

std::variant<KernelPlan, Refusal> plan_steps(const Program& program, const std::vector<Step>& steps,
                                             const Workload& workload, const Bindings& config) {
    const KernelBody& body = body_of(program);
    KernelPlan plan{.options = body.options};
    for (const space::Parameter& parameter : program.space.parameters) {
        const Scalar& value = config.at(parameter.name);
        if (!parameter.clock.empty()) {
            continue;
        }
        if (!parameter.is_flag) {
            plan.macros[parameter.name] = value;
        } else if (const std::string flags = to_text(value); !flags.empty()) {
            plan.options += (plan.options.empty() ? "" : " ") + flags;
        }
    }
    Bindings values = workload.sizes;
    values.insert(config.begin(), config.end());
    std::string place;
    try {
        for (const Macro& macro : body.macros) {
            place = fmt::format("macro {}: ", macro.name);
            const Scalar value = macro.formula.evaluate(values);
            check_macro_value(value);
            values[macro.name] = plan.macros[macro.name] = value;
        }
        place.clear();
        for (const Buffer& buffer : body.buffers) {
            plan.counts.push_back(count_of(buffer, workload, values));
        }
        for (const Step& step : steps) {
            place = fmt::format("kernel {}: ", step.kernel);
            plan.launches.push_back(plan_launch(step, values));
        }
    } catch (const InputError& error) {
        return Refusal{place + error.what()};
    }
    return plan;
}

} // namespace

Bindings size_macros(const Program& program, const Workload& workload) {
    Bindings macros = workload.sizes;
    std::erase_if(macros, [&](const auto& size) { return body_of(program).own_names.contains(size.first); });
    return macros;
}

std::vector<BufferPlan> plan_buffers(const Program& program, const Workload& workload) {
    std::vector<BufferPlan> plans;
    for (const Buffer& buffer : body_of(program).buffers) {
        try {
            plans.push_back(plan_buffer(buffer, workload));
        } catch (const InputError& error) {
            throw InputError("{}: buffers.{}: {}", program.file.string(), buffer.name, error.what());
        }
    }
    return plans;
}

std::variant<KernelPlan, Refusal> plan_kernel(const Program& program, const Workload& workload,
                                              const Bindings& config) {
    return plan_steps(program, body_of(program).steps, workload, config);
}

std::optional<KernelPlan> plan_reference(const Program& program, const Workload& workload, const Bindings& config) {
    const std::vector<Step>& steps = body_of(program).reference_steps;
    if (steps.empty()) {
        return std::nullopt;
    }
    std::variant<KernelPlan, Refusal> plan = plan_steps(program, steps, workload, config);
    if (const auto* refusal = std::get_if<Refusal>(&plan)) {
        throw InputError("{}: verify.steps: {}", program.file.string(), refusal->reason);
    }
    return std::get<KernelPlan>(std::move(plan));
}

} // namespace paretune::program
