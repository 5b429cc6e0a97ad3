#include "tuner/learn/header.hpp"

#include "tuner/learn/c_condition.hpp"
#include "tuner/learn/c_configs.hpp"
#include "tuner/learn/c_model.hpp"
#include "tuner/learn/c_text.hpp"
#include "tuner/learn/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace paretune::learn {
namespace {

constexpr std::size_t most_fallbacks = 64;

constexpr std::string_view opening =
    R"(/* Written by `paretune export --format header`. It is C99 and C++, and needs no other file.
 *
 *     const $config* config = $select(device_name, &inputs);
 *
 * Each function gives a configuration whose constraints hold for the inputs, or NULL if it knows none.
 */
#ifndef $PARETUNE_H
#define $PARETUNE_H

#include <stddef.h>
)";

constexpr std::string_view text_tools = R"(static inline int $is(const char* a, const char* b) {
    if (a == NULL) return 0;
    for (; *a != '\0' && *a == *b; ++a) ++b;
    while (*a == ' ' && *b == '\0') ++a;
    return *a == *b;
}

/* A driver may put a word and a dash before a device's name. */
static inline int $is_device(const char* name, const char* known) {
    int found = $is(name, known);
    for (; !found && name != NULL && *name != '\0' && *name != ' '; ++name) found = *name == '-' && $is(name + 1, known);
    return found;
}

)";

constexpr std::string_view first_valid = R"(/* `order` ends with -1. */
static inline const $config* $first_valid(int choice, const int* order, const $inputs* in) {
    while (choice >= 0 && !$is_valid(&$configs[choice], in)) choice = *order++;
    return choice >= 0 ? &$configs[choice] : NULL;
}

)";

constexpr std::string_view closing =
    R"(/* The winner of the campaign on this device. `in` may be NULL for the inputs that it was tuned on. */
static inline const $config* $tuned(const char* device, const $inputs* in) {
    const int known = $device(device);
    return known < 0 ? $fallback(in) : $first_valid($winners[known], $orders[known], in);
}

/* What the learned selector picks for these inputs on this device. */
static inline const $config* $select(const char* device, const $inputs* in) {
    const int known = $device(device);
    return known < 0 || in == NULL ? $tuned(device, in) : $first_valid($prefer(known, in), $orders[known], in);
}

#endif
)";

/// The choices of a problem, the best on average first.
std::vector<std::size_t> by_merit(const Problem& problem) {
    std::vector<double> merit(problem.choices.size());
    for (const std::uint32_t point : thinned(all_rows(problem), 2000)) {
        const std::span<const double> costs = problem.costs_at(point);
        const double best = costs[problem.best_at(point)];
        for (std::size_t choice = 0; choice < merit.size(); ++choice) {
            merit[choice] += std::isfinite(costs[choice]) ? best / costs[choice] : 0;
        }
    }
    std::vector<std::size_t> order(merit.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t choice) { return merit[choice]; });
    return order;
}

class Writer {
public:
    explicit Writer(const HeaderPlan& plan) : plan_(plan), inputs_(plan.devices.front().source->problem.features) {}

    std::string write() && {
        std::string orders;
        std::vector<std::size_t> winners;
        std::string models;
        for (const HeaderDevice& device : plan_.devices) {
            const Problem& problem = device.source->problem;
            models += fmt::format(
                "    if (device == {}) {{\n{}    }}\n", winners.size(),
                c_model(problem, device.selector, inputs_, [&](const Choice& one) { return index_of(one); }));
            std::vector<const Choice*> order;
            order.reserve(device.selector.fallbacks.size());
            for (const std::size_t choice : device.selector.fallbacks) {
                order.push_back(&problem.choices[choice]);
            }
            orders += fmt::format("static const int $order_{}[] = {{{}}};\n", winners.size(),
                                  order_code(std::move(order), ranked(problem)));
            winners.push_back(index_of(problem.choices[device.tuned]));
        }
        const std::string fallback = fmt::format(
            "/* For a device that has no results: the default, or else one that failed on none of the devices. */\n"
            "static inline const $config* $fallback(const $inputs* in) {{\n    static const int order[] = {{{}}};\n"
            "    return $first_valid(order[0], order + 1, in);\n}}\n\n",
            fallback_code());
        std::vector<std::string> order_names;
        while (order_names.size() < winners.size()) {
            order_names.push_back(fmt::format("$order_{}", order_names.size()));
        }
        const std::string readers = validity_code() + c_options(plan_, configs_, inputs_);
        std::string code = std::string(opening) + (plan_.options ? "#include <stdio.h>\n\n" : "\n");
        code += inputs_.declaration(readers + models) + c_configs(plan_, configs_);
        code += std::string(text_tools) + c_helpers(readers + models) + readers;
        code += std::string(first_valid) + device_code() + orders;
        code += fmt::format("static const int* const $orders[] = {{{}}};\nstatic const int $winners[] = {{{}}};\n\n",
                            fmt::join(order_names, ", "), fmt::join(winners, ", "));
        code += "static inline int $prefer(int device, const $inputs* in) {\n    (void)in;\n" + models +
                "    return -1;\n}\n\n";
        return code + fallback + std::string(closing);
    }

private:
    static std::vector<const Choice*> ranked(const Problem& problem) {
        std::vector<const Choice*> all;
        std::ranges::transform(by_merit(problem), std::back_inserter(all),
                               [&](std::size_t at) { return &problem.choices[at]; });
        return all;
    }

    std::size_t index_of(const Choice& choice) {
        const auto [place, is_new] = indices_.try_emplace(choice.config, configs_.size());
        if (is_new) {
            configs_.push_back(&choice);
        }
        return place->second;
    }

    /// What C cannot evaluate is taken to hold only for the measured inputs where it does.
    std::string measured_condition(const expression::Expression& constraint, const Bindings& config) {
        const std::vector<std::string> read = plan_.rules->names_behind(constraint);
        const Rules alone{plan_.rules->definitions, {constraint}};
        std::set<Bindings> seen;
        std::string code;
        for (const HeaderDevice& device : plan_.devices) {
            for (std::size_t point = 0; point < device.source->problem.points(); ++point) {
                Bindings inputs = device.source->problem.inputs_at(point);
                std::erase_if(inputs, [&](const auto& input) { return std::ranges::count(read, input.first) == 0; });
                if (seen.insert(inputs).second && alone.allow(config, inputs)) {
                    std::vector<std::string> tests;
                    std::ranges::transform(inputs, std::back_inserter(tests),
                                           [&](auto& input) { return inputs_.test(input.first, input.second); });
                    code += fmt::format("{}({})", code.empty() ? "" : " || ",
                                        tests.empty() ? "1" : fmt::format("{}", fmt::join(tests, " && ")));
                }
            }
        }
        return code.empty() ? "0" : "(" + code + ")";
    }

    /// Empty if it always holds.
    const std::string& condition(const Bindings& config) {
        const auto [entry, is_new] = conditions_.try_emplace(config);
        for (const expression::Expression& constraint :
             is_new ? std::span(plan_.rules->constraints) : std::span<const expression::Expression>()) {
            std::optional<std::string> code = c_condition(*plan_.rules, constraint, config, inputs_);
            code = code ? code : measured_condition(constraint, config);
            if (*code != "1") {
                entry->second += (entry->second.empty() ? "" : " &&\n            ") + *code;
            }
        }
        return entry->second;
    }

    /// `first`, then those of `rest` that may hold where none before them does.
    std::string order_code(std::vector<const Choice*> first, std::span<const Choice* const> rest) {
        first.insert(first.end(), rest.begin(), rest.end());
        std::set<std::string> covered;
        std::string code;
        for (const Choice* choice : first) {
            if (!covered.contains("") && covered.size() < most_fallbacks &&
                covered.insert(condition(choice->config)).second) {
                code += fmt::format("{}, ", index_of(*choice));
            }
        }
        return code + "-1";
    }

    std::string fallback_code() {
        std::vector<const Choice*> defaults;
        std::vector<const Choice*> others;
        std::set<Bindings> failed;
        for (const HeaderDevice& device : plan_.devices) {
            const Problem& problem = device.source->problem;
            if (problem.safe != no_choice) {
                defaults.push_back(&problem.choices[problem.safe]);
            }
            std::ranges::copy(ranked(problem), std::back_inserter(others));
            failed.insert(device.source->failed.begin(), device.source->failed.end());
        }
        for (std::vector<const Choice*>* list : {&defaults, &others}) {
            std::erase_if(*list, [&](const Choice* choice) { return failed.contains(choice->config); });
        }
        return order_code(std::move(defaults), others);
    }

    std::string validity_code() {
        std::vector<std::string> pieces;
        for (const Choice* choice : configs_) {
            const std::string& test = condition(choice->config);
            pieces.push_back(test.empty() ? "" : "holds = " + test + ";");
        }
        return "/* Whether the program's constraints hold for one of $configs and these inputs. */\n"
               "static inline int $is_valid(const $config* config, const $inputs* in) {\n"
               "    int holds = 1, bad = 0;\n    if (config == NULL || in == NULL) return config != NULL;\n" +
               c_by_config(pieces) + "    return holds && !bad;\n}\n\n";
    }

    std::string device_code() const {
        std::string code = "/* `name` is the device's CL_DEVICE_NAME. -1 if it has no results. */\n"
                           "static inline int $device(const char* name) {\n";
        if (plan_.devices.size() == 1 && plan_.devices.front().name.empty()) {
            return code + "    (void)name;\n    return 0;\n}\n\n";
        }
        code += plan_.devices.size() == 1 ? "    if (name == NULL) return 0;\n" : "";
        std::string loose;
        for (std::size_t index = 0; index < plan_.devices.size(); ++index) {
            const HeaderDevice& device = plan_.devices[index];
            std::set<std::string> names(device.other_names.begin(), device.other_names.end());
            names.insert(device.name);
            for (const std::string& name : names) {
                code += fmt::format("    if ($is(name, {})) return {};\n", c_string(name), index);
            }
            loose += fmt::format("    if ($is_device(name, {})) return {};\n", c_string(device.name), index);
        }
        return code + loose + "    return -1;\n}\n\n";
    }

    const HeaderPlan& plan_;
    CInputs inputs_;
    std::vector<const Choice*> configs_;
    std::map<Bindings, std::size_t> indices_;
    std::map<Bindings, std::string> conditions_;
};

} // namespace

std::string c_header(const HeaderPlan& plan) {
    std::string prefix = Identifiers().of(plan.prefix);
    prefix += prefix.ends_with('_') ? "" : "_";
    std::string text;
    for (const char byte : Writer(plan).write()) {
        text += byte == '$' ? std::string_view(prefix) : std::string_view(&byte, 1);
    }
    return text;
}

} // namespace paretune::learn
