#include "support/hash.hpp"
#include "tuner/program/command_reader.hpp"
#include "tuner/program/kernel_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

// Stores and servers key results by this, so a change to the wording below orphans all that was ever measured.

namespace paretune::program {
namespace {

using expression::Expression;

/// Each part carries its length, so that no two lists give the same text.
std::string listed(const std::vector<std::string>& parts) {
    std::string text;
    for (const std::string& part : parts) {
        text += fmt::format("{}:{}", part.size(), part);
    }
    return text;
}

std::vector<std::string> each(const auto& items, const auto& describe) {
    std::vector<std::string> parts;
    std::ranges::transform(items, std::back_inserter(parts), describe);
    return parts;
}

/// For the members of a JSON object, whose order means nothing.
std::string unordered(std::vector<std::string> parts) {
    std::ranges::sort(parts);
    return listed(parts);
}

std::string describe_formulas(const std::vector<Expression>& formulas) {
    return listed(each(formulas, &Expression::canonical_text));
}

std::string bound(std::optional<double> value) {
    return value ? fmt::format("{}", *value) : "";
}

std::string describe_buffer(const Buffer& buffer) {
    const auto content = [](const auto& file) { return file ? file->hash() : ""; };
    const auto formula = [](const std::optional<Expression>& stated) { return stated ? stated->canonical_text() : ""; };
    const Fill& fill = buffer.fill;
    return listed(
        {buffer.name, buffer.type.name(), formula(buffer.count), formula(buffer.fill_formula),
         fmt::format("{} {} {} {}", static_cast<int>(fill.kind), fill.seed, fill.low, fill.high),
         content(buffer.fill_file) + std::string(buffer.dataset_replaces_fill ? " or the dataset" : ""),
         buffer.output ? "output" : "", bound(buffer.tolerance.rtol),
         bound(buffer.tolerance.atol) +
             (buffer.tolerance.total_error ? " total " + bound(buffer.tolerance.total_error) : ""),
         buffer.expected_formula ? "fill " + formula(buffer.expected_formula) : content(buffer.expected_file)});
}

std::string describe_steps(const std::vector<Step>& steps, const KernelBody& body) {
    const auto describe_argument = [&](const StepArgument& argument) {
        if (argument.kind == ArgumentKind::buffer) {
            return "buffer " + body.buffers[argument.buffer].name;
        }
        return (argument.kind == ArgumentKind::local ? "local" : argument.type.name()) + " " +
               describe_formulas(argument.values);
    };
    return listed(each(steps, [&](const Step& step) {
        return listed({step.kernel, describe_formulas(step.global), describe_formulas(step.local),
                       describe_formulas(step.offset), listed(each(step.args, describe_argument))});
    }));
}

std::string describe_template(const Template& text) {
    return listed(
        each(text.parts, [](const Template::Part& part) { return (part.is_placeholder ? "{" : "'") + part.text; }));
}

std::string describe_command(const CommandTemplate& command) {
    return listed(each(command, describe_template));
}

std::string describe_output(const OutputFile& file) {
    return listed({describe_template(file.path), file.type ? file.type->name() : "", bound(file.tolerance.rtol),
                   bound(file.tolerance.atol)});
}

} // namespace

std::string command_recipe(const Program& program, const CommandBody& body) {
    // Later flags override earlier ones, so their order counts.
    std::vector<std::string> flags;
    std::vector<std::string> others;
    for (const space::Parameter& parameter : program.space.parameters) {
        (parameter.is_flag ? flags : others).push_back(parameter.clock + " " + parameter.name);
    }
    const auto describe_variable = [](const auto& entry) {
        return entry.first + "=" + describe_template(entry.second);
    };
    const auto describe_pattern = [](const Pattern& pattern) {
        return listed({pattern.metric, pattern.expression, bound(pattern.scale)});
    };
    return content_hash(
        listed({"command", listed(flags), unordered(others), listed(each(body.build, describe_command)),
                describe_command(body.run), listed(each(body.environment, describe_variable)),
                body.cores ? body.cores->canonical_text() : "", unordered(each(body.patterns, describe_pattern)),
                unordered(each(body.outputs, describe_output)), bound(body.stdout_tolerance.rtol),
                bound(body.stdout_tolerance.atol),
                fmt::format("{} {} {}", static_cast<int>(body.stdout_check), body.wants_pgm, body.uses_opencl)}));
}

std::string kernel_fingerprint(const Program& program, const KernelBody& body) {
    const auto describe_parameter = [](const space::Parameter& parameter) {
        return parameter.clock + (parameter.is_flag ? "flag " : "macro ") + parameter.name;
    };
    const auto describe_macro = [](const Macro& macro) { return macro.name + " " + macro.formula.canonical_text(); };
    return content_hash(listed({"kernel", body.source, body.options, unordered(each(body.macros, describe_macro)),
                                unordered(each(program.space.parameters, describe_parameter)),
                                unordered(each(body.buffers, describe_buffer)), describe_steps(body.steps, body),
                                describe_steps(body.reference_steps, body)}));
}

} // namespace paretune::program
