#include "tuner/measure/goal.hpp"

#include "support/suggest.hpp"
#include "tuner/program/c_tokens.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace paretune::measure {
namespace {

using expression::Expression;
using Names = std::vector<std::string>;

bool has(const Names& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

/// The names in scope that are not metrics.
Names setting_names(const program::Program& program) {
    Names names = program.dataset ? program::dataset_size_names() : Names();
    std::ranges::transform(program.space.parameters, std::back_inserter(names), &space::Parameter::name);
    std::ranges::transform(program.sizes, std::back_inserter(names), &program::Size::name);
    return names;
}

Expression parse_requirement(const std::string& text, Names names, bool any_metric_may_exist) {
    const std::vector<program::Token> tokens = program::tokenize(text);
    for (std::size_t at = 0; at < tokens.size() && any_metric_may_exist; ++at) {
        const std::string word(tokens[at].text);
        const bool is_call = at + 1 < tokens.size() && (tokens[at + 1].text == "(" || tokens[at + 1].text == ".");
        if (tokens[at].kind == program::Token::Kind::identifier && !is_call && !has(names, word) &&
            !has({"and", "or", "not", "in", "if", "else", "True", "False", "pi"}, word)) {
            names.push_back(word);
        }
    }
    try {
        return {text, names};
    } catch (const InputError& error) {
        throw InputError("--require: {}", error.what());
    }
}

/// Nothing if a variable is missing or the expression fails.
std::optional<Scalar> evaluate(const Expression& formula, const Metrics& metrics, const Bindings& config,
                               const Bindings& sizes) {
    Bindings values;
    for (const std::string& name : formula.variables()) {
        if (const auto set = config.find(name); set != config.end()) {
            values.insert(*set);
        } else if (const auto size = sizes.find(name); size != sizes.end()) {
            values.insert(*size);
        } else if (const auto metric = metrics.find(name); metric != metrics.end()) {
            values.emplace(*metric);
        } else {
            return std::nullopt;
        }
    }
    try {
        return formula.evaluate(values);
    } catch (const expression::EvaluationError&) {
        return std::nullopt;
    }
}

std::set<std::string, std::less<>>
measured_behind(const Names& metrics, std::span<const program::DerivedMetric> derived, const Names& settings) {
    std::set<std::string, std::less<>> needed(metrics.begin(), metrics.end());
    for (const program::DerivedMetric& metric : derived | std::views::reverse) {
        if (needed.erase(metric.name) > 0) {
            std::ranges::copy_if(metric.formula.variables(), std::inserter(needed, needed.end()),
                                 [&](const std::string& name) { return !has(settings, name); });
        }
    }
    return needed;
}

} // namespace

Goal::Goal(const program::Program& program, std::vector<program::Objective> objectives,
           std::span<const std::string> requirements)
    : derived_(program.metrics), objectives_(std::move(objectives)), requirements_(program.requirements) {
    if (objectives_.empty()) {
        objectives_ = program.objectives;
    }
    const Names settings = setting_names(program);
    Names metrics = measured_metrics(program);
    std::ranges::transform(derived_, std::back_inserter(metrics), &program::DerivedMetric::name);
    for (const auto& [metric, maximize] : objectives_) {
        const std::string_view option = maximize ? "--maximize" : "--minimize";
        if (!has(metrics, metric) && (!has_open_metrics(program) || has(settings, metric))) {
            throw InputError("{} {}: {} has no such metric; {}", option, metric, program.name,
                             suggest(metric, metrics));
        }
        if (has(watched_, metric)) {
            throw InputError("{} {}: it is an objective already; name each metric once", option, metric);
        }
        watched_.push_back(metric);
    }

    Names in_scope = settings;
    std::ranges::copy(metrics, std::back_inserter(in_scope));
    std::vector<Expression> added;
    for (const std::string& text : requirements) {
        added.push_back(parse_requirement(text, in_scope, has_open_metrics(program)));
        std::erase_if(requirements_, [&](const Expression& own) {
            return std::ranges::is_permutation(own.variables(), added.back().variables());
        });
    }
    std::ranges::copy(added, std::back_inserter(requirements_));
    for (const Expression& requirement : requirements_) {
        std::ranges::copy_if(requirement.variables(), std::back_inserter(watched_),
                             [&](const std::string& name) { return !has(settings, name) && !has(watched_, name); });
    }

    needed_ = measured_behind(watched_, derived_, settings);
    for (const program::Objective& objective : objectives_) {
        needed_by_objective_.push_back(measured_behind({objective.metric}, derived_, settings));
    }
}

bool Goal::rests_on(std::string_view metric, std::size_t count) const {
    return std::ranges::any_of(needed_by_objective_ | std::views::take(count),
                               [&](const auto& needed) { return needed.contains(metric); });
}

Metrics Goal::derive(Metrics metrics, const Bindings& config, const Bindings& sizes) const {
    for (const auto& [name, formula] : derived_) {
        const std::optional<Scalar> value = evaluate(formula, metrics, config, sizes);
        if (const std::optional<double> number = value ? to_number(*value) : std::nullopt;
            number && std::isfinite(*number)) {
            metrics[name] = *number;
        } else {
            metrics.erase(name);
        }
    }
    return metrics;
}

bool Goal::accepts(const Metrics& metrics, const Bindings& config, const Bindings& sizes) const {
    return std::ranges::all_of(requirements_, [&](const Expression& requirement) {
        const std::optional<Scalar> value = evaluate(requirement, metrics, config, sizes);
        return value && to_number(*value).value_or(0) != 0;
    });
}

std::optional<repo::Costs> Goal::costs(const Metrics& metrics) const {
    repo::Costs costs;
    for (const auto& [metric, maximize] : objectives_) {
        const auto found = metrics.find(metric);
        if (found == metrics.end()) {
            return std::nullopt;
        }
        costs.push_back(maximize ? -found->second : found->second);
    }
    return costs;
}

Metrics combine(std::span<const Metrics> by_workload) {
    if (by_workload.size() == 1) {
        return by_workload.front();
    }
    Metrics combined;
    const auto share = 1 / static_cast<double>(by_workload.size());
    for (const std::string& name : by_workload.front() | std::views::keys) {
        if (!std::ranges::all_of(by_workload, [&](const Metrics& metrics) { return metrics.contains(name); })) {
            continue;
        }
        double geometric = 1;
        double plain = 0;
        double largest = 0;
        for (const Metrics& metrics : by_workload) {
            geometric *= std::pow(std::max(metrics.at(name), 0.0), share);
            plain += metrics.at(name) * share;
            largest = std::max(largest, metrics.at(name));
        }
        combined[name] = name == "max_error" ? largest : geometric > 0 ? geometric : plain;
    }
    return combined;
}

} // namespace paretune::measure
