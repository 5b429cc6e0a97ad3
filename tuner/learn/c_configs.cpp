#include "tuner/learn/c_configs.hpp"

#include "tuner/learn/c_condition.hpp"
#include "tuner/learn/c_text.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

namespace paretune::learn {
namespace {

/// C99 compilers need not take a longer string literal.
constexpr std::size_t longest_literal = 4095;

/// One that is too long for a literal becomes an array, which is added to `arrays`.
std::string text_code(std::string_view text, std::string& arrays) {
    if (text.size() <= longest_literal) {
        return c_string(text);
    }
    const std::string name = fmt::format("$text_{}", arrays.size());
    arrays += fmt::format("static const char {}[] = {{", name);
    for (std::size_t at = 0; at < text.size(); ++at) {
        arrays += fmt::format("{}'\\{:03o}',", at % 16 == 0 ? "\n    " : "", static_cast<unsigned char>(text[at]));
    }
    arrays += " 0};\n";
    return name;
}

/// A statement that prints the options of one configuration.
std::string printing(const HeaderPlan& plan, const Bindings& config, const CInputs& inputs) {
    Bindings example = plan.devices.front().source->problem.inputs_at(0);
    example.insert(config.begin(), config.end());
    example = plan.rules->completed(std::move(example));
    const Bindings fixed = plan.rules->completed(config);
    std::string format = "%s";
    std::string values;
    for (const std::string& name : plan.macros) {
        if (fixed.contains(name)) {
            continue;
        }
        const std::optional<std::string> value = c_number(*plan.rules, name, config, inputs);
        if (!value) {
            return "";
        }
        const bool is_real = plan.real_sizes.contains(name) ||
                             (example.contains(name) && std::holds_alternative<double>(example.at(name)));
        format += fmt::format(" -D{}={}", name, is_real ? "%#.17g" : "%.17g");
        values += fmt::format(",\n                          {} + 0.0", *value);
    }
    return fmt::format("length = snprintf(text, size, {}, config->options{});", c_string(format), values);
}

} // namespace

std::string c_configs(const HeaderPlan& plan, std::span<const Choice* const> configs) {
    std::string arrays;
    std::vector<std::string> rows;
    std::string fields = "    const char* name;\n";
    for (const Choice* choice : configs) {
        rows.push_back(text_code(choice->name, arrays));
        rows.back() += plan.options ? ", " + text_code(plan.options(choice->config), arrays) : "";
    }
    fields += plan.options ? "    const char* options; /* for the compiler */\n" : "";
    Identifiers names;
    // With a blank that no parameter's name has, so that a parameter called "name" gets another identifier.
    names.of(" name");
    names.of(" options");
    for (const std::string& parameter : configs.front()->config | std::views::keys) {
        // A field's type goes by all the measured values, so that it outlasts a change of winners.
        bool is_text = false;
        bool is_real = false;
        for (const HeaderDevice& device : plan.devices) {
            for (const Choice& choice : device.source->problem.choices) {
                const std::optional<double> number = to_number(choice.config.at(parameter));
                is_text = is_text || !number || !std::isfinite(*number);
                is_real = is_real || std::holds_alternative<double>(choice.config.at(parameter));
            }
        }
        fields += fmt::format("    {} {};\n",
                              is_text   ? "const char*"
                              : is_real ? "double"
                                        : "long long",
                              names.of(parameter));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const Scalar& value = configs[row]->config.at(parameter);
            const bool is_lowest = value == Scalar(std::numeric_limits<std::int64_t>::min());
            rows[row] += ", " + (is_text     ? text_code(to_text(value), arrays)
                                 : is_real   ? c_double(*to_number(value))
                                 : is_lowest ? "-9223372036854775807 - 1"
                                             : to_text(value));
        }
    }
    return fmt::format("typedef struct {{\n{}}} $config;\n\n{}enum {{ $config_count = {} }};\n"
                       "static const $config $configs[] = {{\n    {{{}}},\n}};\n\n",
                       fields, arrays, rows.size(), fmt::join(rows, "},\n    {"));
}

std::string c_by_config(std::span<const std::string> pieces) {
    std::map<std::string, std::vector<std::string>> users;
    for (std::size_t at = 0; at < pieces.size(); ++at) {
        if (!pieces[at].empty()) {
            users[pieces[at]].push_back(fmt::format("config == &$configs[{}]", at));
        }
    }
    std::string code;
    for (const auto& [piece, tests] : users) {
        code += tests.size() == pieces.size()
                    ? fmt::format("    {}\n", piece)
                    : fmt::format("    if ({})\n        {}\n", fmt::join(tests, " || "), piece);
    }
    return code;
}

std::string c_options(const HeaderPlan& plan, std::span<const Choice* const> configs, const CInputs& inputs) {
    if (!plan.options) {
        return "";
    }
    std::vector<std::string> pieces;
    for (const Choice* choice : configs) {
        pieces.push_back(printing(plan, choice->config, inputs));
    }
    return fmt::format(
        R"(/* Writes all that the compiler needs: `options`, and the macros that depend on the inputs. Gives 0 if it cannot. */
static inline int $options(const $config* config, const $inputs* in, char* text, size_t size) {{
    int length = -1, bad = 0;
    if (config == NULL || in == NULL || text == NULL) return 0;
{}    return length >= 0 && (size_t)length < size && !bad;
}}

)",
        c_by_config(pieces));
}

} // namespace paretune::learn
