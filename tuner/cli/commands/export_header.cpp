#include "tuner/cli/commands/export_header.hpp"

#include "tuner/campaign/shelf.hpp"
#include "tuner/cli/commands/learn_evidence.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/learn/header.hpp"
#include "tuner/learn/stored_sheet.hpp"
#include "tuner/measure/kernel_source.hpp"
#include "tuner/measure/verdict.hpp"
#include "tuner/program/kernel_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace paretune::cli {
namespace {

/// What `best` says of these histories, which are of one device.
std::optional<Bindings> stored_winner(const campaign::Subject& subject, std::span<const repo::History> histories) {
    measure::Ledger ledger(subject.goal, campaign::Shelf(histories, subject).contexts_to_judge());
    std::vector<Bindings> sizes;
    std::ranges::transform(ledger.contexts(), std::back_inserter(sizes), &repo::Context::sizes);
    ledger.load(histories, space::Space(subject.program.space, sizes));
    const measure::Entry* best = judge(ledger).best;
    return best == nullptr ? std::nullopt : std::optional(best->config);
}

learn::HeaderDevice plan_device(const Evidence& evidence, const learn::Case& one, const learn::Settings& settings) {
    learn::HeaderDevice device{.name = one.device, .source = &one, .selector = fit_selector(one.problem, settings)};
    device.tuned = shortlist(learn::Ground(one.problem), all_rows(one.problem)).front();
    const std::vector<std::string> labels = learn::device_labels(evidence.histories);
    std::vector<repo::History> own;
    for (std::size_t at = 0; at < labels.size(); ++at) {
        if (labels[at] == one.device) {
            own.push_back(evidence.histories[at]);
        }
    }
    if (std::ranges::any_of(own, [](const repo::History& history) { return history.context.origin.is_local(); })) {
        std::erase_if(own, [](const repo::History& history) { return !history.context.origin.is_local(); });
    }
    for (const repo::History& history : own) {
        if (!history.context.platform.reported_name.empty()) {
            device.other_names.push_back(history.context.platform.reported_name);
        }
    }
    const std::optional<Bindings> winner = own.empty() ? std::nullopt : stored_winner(*evidence.subject, own);
    for (std::size_t choice = 0; winner && choice < one.problem.choices.size(); ++choice) {
        device.tuned = std::ranges::includes(*winner, one.problem.choices[choice].config) ? choice : device.tuned;
    }
    return device;
}

/// The macros and flags that a configuration fixes.
std::string fixed_options(const program::Program& program, const learn::HeaderPlan& plan, const Bindings& config) {
    const Bindings values = plan.rules->completed(config);
    std::vector<std::string> words;
    for (const std::string& name : plan.macros) {
        if (const auto value = values.find(name); value != values.end()) {
            const std::string text = to_text(value->second);
            words.push_back(
                fmt::format("-D{0}={2}{1}{2}", name, text, text.find(' ') == std::string::npos ? "" : "\""));
        }
    }
    if (const auto* kernel = std::get_if<program::KernelBody>(&program.body)) {
        words.push_back(kernel->options);
    }
    for (const space::Parameter& parameter : program.space.parameters) {
        if (parameter.is_flag && config.contains(parameter.name)) {
            words.push_back(to_text(config.at(parameter.name)));
        }
    }
    std::erase(words, "");
    return fmt::format("{}", fmt::join(words, " "));
}

void plan_options(const campaign::Subject& subject, learn::HeaderPlan& plan) {
    const program::Program& program = subject.program;
    const auto* kernel = std::get_if<program::KernelBody>(&program.body);
    std::string flags = kernel != nullptr ? kernel->options : "";
    for (const space::Parameter& parameter : program.space.parameters) {
        if (kernel != nullptr && !parameter.is_flag && parameter.clock.empty()) {
            plan.macros.push_back(parameter.name);
        }
        for (const Scalar& value : parameter.is_flag ? std::span(parameter.values) : std::span<const Scalar>()) {
            flags += " " + to_text(value);
        }
    }
    if (kernel != nullptr) {
        std::ranges::transform(kernel->macros, std::back_inserter(plan.macros), &program::Macro::name);
        for (const auto& [name, value] :
             measure::KernelSource(kernel->source).used(size_macros(program, subject.workloads.front()), flags)) {
            if (std::ranges::count(plan.macros, name) == 0) {
                plan.macros.push_back(name);
            }
            if (std::holds_alternative<double>(value)) {
                plan.real_sizes.insert(name);
            }
        }
    }
    if (kernel != nullptr || !flags.empty()) {
        plan.options = [&program, &plan](const Bindings& config) { return fixed_options(program, plan, config); };
    }
}

std::string header_text(const Options& options, const SelectorOptions& selector, const std::string& prefix) {
    const learn::Settings settings = selector.settings();
    const Evidence evidence = gather_evidence(options, selector);
    if (evidence.cases.empty()) {
        throw RunError("{}", evidence.why_empty);
    }
    learn::HeaderPlan plan{.prefix = prefix.empty() ? evidence.name : prefix, .rules = &evidence.rules};
    for (const learn::Case& one : evidence.cases) {
        plan.devices.push_back(plan_device(evidence, one, settings));
    }
    if (evidence.subject) {
        plan_options(*evidence.subject, plan);
    }
    print_warnings(omissions(evidence));
    return c_header(plan);
}

} // namespace

HeaderWriter add_header_options(Command& command) {
    const auto selector = std::make_shared<SelectorOptions>();
    const auto prefix = std::make_shared<std::string>();
    selector->declare(command);
    command.text("--prefix", "NAME", *prefix, "What the header's names start with (default: the program's name)");
    return [selector, prefix](const Options& options) { return header_text(options, *selector, *prefix); };
}

} // namespace paretune::cli
