#include "support/suggest.hpp"
#include "tuner/program/file_keys.hpp"
#include "tuner/program/kernel_reader.hpp"
#include "tuner/program/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace paretune::program {
namespace {

using expression::Expression;

constexpr std::size_t most_steps = 1024;

Expression read_formula(const Node& node, Scope& scope) {
    return scope.formula(node, {Role::size, Role::parameter, Role::macro});
}

Expression read_amount(const Node& node, Scope& scope, std::int64_t least) {
    Expression formula = read_formula(node, scope);
    if (formula.variables().empty()) {
        node.blame([&] { return amount(formula, {}, "the size", least); });
    }
    return formula;
}

/// With `dimensions`, a list that must have that many entries, or be left out.
std::vector<Expression> read_range(const Node* node, Scope& scope, std::size_t dimensions = 0) {
    std::vector<Expression> range;
    if (dimensions != 0 && (node == nullptr || node->is_null() || node->one_or_more().empty())) {
        return range;
    }
    const std::size_t given = node->one_or_more().size();
    if (dimensions == 0 && (given == 0 || given > 3)) {
        node->fail("there are {} dimensions; give 1, 2 or 3", given);
    }
    if (dimensions != 0 && given != dimensions) {
        node->fail(R"(there are {} dimensions here and {} in "global"; give the same number)", given, dimensions);
    }
    for (const Node& size : node->one_or_more()) {
        range.push_back(read_amount(size, scope, node->key() == "offset" ? 0 : 1));
    }
    return range;
}

StepArgument read_value(const Node& node, Scope& scope) {
    StepArgument argument{.kind = ArgumentKind::value, .type = read_type(node, node.key(), {"local"})};
    if (node.is_list() && node.items().size() != argument.type.lanes) {
        node.fail("a {} takes {} value(s), and there are {}", node.key(), argument.type.lanes, node.items().size());
    }
    for (const Node& lane : node.one_or_more()) {
        const Expression& formula = argument.values.emplace_back(read_formula(lane, scope));
        if (std::array<std::byte, sizeof(double)> number{}; formula.variables().empty()) {
            lane.blame([&] { store_number(formula.evaluate({}), argument.type.number, number.data()); });
        }
    }
    argument.values.resize(argument.type.lanes, Expression(argument.values.front()));
    return argument;
}

StepArgument read_argument(const Node& node, Scope& scope, std::span<const Buffer> buffers) {
    if (node.is_object()) {
        if (node.members().size() != 1) {
            node.fail(R"(an argument has one key, as in {{"int": "n"}} or {{"local": 1024}})");
        }
        const Node& member = node.members()[0];
        return member.key() == "local"
                   ? StepArgument{.kind = ArgumentKind::local, .values = {read_amount(member, scope, 1)}}
                   : read_value(member, scope);
    }
    const std::string text = to_text(node.scalar());
    if (!node.is_text()) {
        node.fail(R"(a number needs its type, as in {{"{}": {}}})", node.is_decimal() ? "float" : "int", text);
    }
    if (std::ranges::count(buffers, text, &Buffer::name) == 0 && (scope.role_of(text) || !is_identifier(text))) {
        node.fail(R"("{0}" is not a buffer; a value needs its type, as in {{"int": "{0}"}})", text);
    }
    return {.buffer = buffer_index(node, text, buffers)};
}

/// What to write instead, or nothing if the argument suits. Signed and unsigned integers pass for each other.
std::string remedy(const StepArgument& argument, const KernelParameter& parameter) {
    switch (parameter.kind) {
    case KernelParameter::Kind::buffer:
        return argument.kind == ArgumentKind::buffer ? "" : "pass the name of a buffer";
    case KernelParameter::Kind::local:
        return argument.kind == ArgumentKind::local ? "" : R"(pass {"local": BYTES})";
    case KernelParameter::Kind::opaque:
        return "images, samplers and pipes cannot be passed, so change the kernel to take a buffer";
    case KernelParameter::Kind::value: {
        const datasets::ElementType type = *parameter.type;
        const bool suits = argument.kind == ArgumentKind::value && argument.type.is_float() == type.is_float() &&
                           argument.type.bytes() == type.bytes() && argument.type.number_bytes() == type.number_bytes();
        return suits ? "" : fmt::format(R"(pass {{"{}": VALUE}})", type.name());
    }
    case KernelParameter::Kind::unknown:
        break;
    }
    return "";
}

void check_arguments(const Node& args, const Step& step, const Signature& signature) {
    if (step.args.size() != signature.parameters.size()) {
        std::vector<std::string_view> declarations;
        std::ranges::transform(signature.parameters, std::back_inserter(declarations), &KernelParameter::declaration);
        args.fail("{} takes {} argument(s), and there are {}; match {}({})", step.kernel, declarations.size(),
                  step.args.size(), step.kernel, fmt::join(declarations, ", "));
    }
    for (std::size_t index = 0; index < step.args.size(); ++index) {
        const KernelParameter& parameter = signature.parameters[index];
        if (const std::string advice = remedy(step.args[index], parameter); !advice.empty()) {
            args.items()[index].fail("{} takes \"{}\" here; {}", step.kernel, parameter.declaration, advice);
        }
    }
}

/// A kernel may be defined once for each branch of an #if, and the step need suit only one of them.
void check_against_source(const Node& node, const Step& step, const Outline& outline) {
    std::exception_ptr mismatch;
    std::vector<std::string> names;
    for (const Signature& signature : outline.kernels()) {
        names.emplace_back(signature.name);
        if (signature.name != step.kernel) {
            continue;
        }
        try {
            if (signature.reliable) {
                check_arguments(*node.find("args"), step, signature);
            }
            return;
        } catch (const InputError&) {
            mismatch = std::current_exception();
        }
    }
    if (mismatch) {
        std::rethrow_exception(mismatch);
    }
    if (!is_identifier(step.kernel) || !outline.may_hide_kernel(step.kernel)) {
        node.find("kernel")->fail("the source defines no kernel \"{}\"; {}", step.kernel, suggest(step.kernel, names));
    }
}

} // namespace

std::vector<Step> read_steps(const Node& list, Scope& scope, std::span<const Buffer> buffers, const Outline& outline) {
    if (list.one_or_more().empty() || list.one_or_more().size() > most_steps) {
        list.fail("there are {} steps; give 1 to {}", list.one_or_more().size(), most_steps);
    }
    std::vector<Step> steps;
    for (const Node& node : list.one_or_more()) {
        node.allow_only(file_keys::step);
        Step& step = steps.emplace_back();
        step.kernel = node.require("kernel", R"("saxpy")").text();
        step.global = read_range(&node.require("global", R"(["n"])"), scope);
        step.local = read_range(node.find("local"), scope, step.global.size());
        step.offset = read_range(node.find("offset"), scope, step.global.size());
        for (const Node& argument : node.require("args", R"(["y", {"int": "n"}])").items()) {
            step.args.push_back(read_argument(argument, scope, buffers));
        }
        check_against_source(node, step, outline);
    }
    return steps;
}

} // namespace paretune::program
