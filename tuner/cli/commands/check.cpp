#include "tuner/cli/commands/check.hpp"

#include "support/json.hpp"
#include "tuner/cli/commands/check_launches.hpp"
#include "tuner/cli/commands/check_listing.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/space/analysis.hpp"

#include <algorithm>

namespace paretune::cli {
namespace {

using Effects = std::vector<space::Effect>;

/// "116,928", "1.61e+60" or "about 4.14e+16".
std::string readable(const std::optional<space::Count>& count) {
    if (!count) {
        return "?";
    }
    std::string digits = to_digits(*count);
    if (!count->exact) {
        return "about " + digits;
    }
    if (digits.size() > 21) {
        return fmt::format("{:.3g}", count->value);
    }
    for (std::ptrdiff_t at = std::ssize(digits) - 3; at > 0; at -= 3) {
        digits.insert(at, ",");
    }
    return digits;
}

std::string value_list(const std::vector<Scalar>& values) {
    constexpr std::size_t most_shown = 10;
    std::string text;
    for (std::size_t index = 0; index < std::min(values.size(), most_shown); ++index) {
        text += (index == 0 ? "" : ", ") + value_word(values[index]);
    }
    return values.size() <= most_shown
               ? text
               : fmt::format("{}, ... {} ({} values)", text, value_word(values.back()), values.size());
}

void print_parameters(const space::Space& space, const std::optional<space::Point>& start) {
    Table table({"parameter", "default", "values"});
    for (std::size_t index = 0; const space::Parameter& parameter : space.parameters()) {
        const std::string chosen = start ? value_word(parameter.values[(*start)[index++]]) : "";
        table.add({parameter.name, chosen, value_list(parameter.values)});
    }
    fmt::print("\n{}", table.text("  "));
}

void print_constraints(const space::Definition& definition, const Effects& effects) {
    Table table({"removes", "leaves", "alone", "constraint"});
    for (std::size_t index = 0; const space::Effect& effect : effects) {
        table.add({readable(effect.removes), readable(effect.leaves), readable(effect.removes_alone),
                   definition.constraints[index++].text() + (effect.empties() ? "  <- empties the space" : "")});
    }
    fmt::print("\n{}", table.text("  "));
}

void print_report(const program::Program& program, std::span<const program::Workload> workloads,
                  const space::Space& space, const std::optional<space::Point>& start, const Effects& effects) {
    fmt::print("{}: {} of {} configurations are valid{}\n", printable(program.name), readable(space.valid()),
               readable(space.cartesian()), space.valid().exact ? "" : " (an estimate: too tangled to count)");
    for (const program::Workload& workload : workloads) {
        if (!workload.sizes.empty()) {
            fmt::print("  {}: {}\n", workload.dataset.empty() ? "sizes" : printable(workload.dataset),
                       to_text(workload.sizes));
        }
    }
    if (!space.parameters().empty()) {
        print_parameters(space, start);
    }
    if (!effects.empty()) {
        print_constraints(program.space, effects);
    }
}

/// Put together as text, because a count may have more digits than a JSON library keeps.
void print_json(const space::Definition& definition, const space::Space& space,
                const std::optional<space::Point>& start, const Effects& effects,
                const std::vector<std::string>& warnings) {
    const auto number = [](const std::optional<space::Count>& count) { return count ? to_digits(*count) : "null"; };
    std::string rows;
    for (std::size_t index = 0; const space::Effect& effect : effects) {
        const bool is_exact = std::ranges::all_of(std::array{effect.removes, effect.leaves, effect.removes_alone},
                                                  [](const auto& count) { return count && count->exact; });
        rows += rows.empty() ? "" : ",";
        rows +=
            fmt::format(R"({{"expression":{},"removes":{},"leaves":{},"removes_alone":{},"exact":{},"empties":{}}})",
                        dump(definition.constraints[index++].text()), number(effect.removes), number(effect.leaves),
                        number(effect.removes_alone), is_exact, effect.empties());
    }
    fmt::print(R"({{"cartesian":{},"valid":{},"exact":{},"default":{},"constraints":[{}],"warnings":{}}})"
               "\n",
               to_digits(space.cartesian()), to_digits(space.valid()), space.valid().exact,
               start ? dump(space.config(*start)) : "null", rows, dump(warnings));
}

} // namespace

void check(const CheckOptions& options) {
    const program::Program program = program::load(options.program);
    const std::vector<program::Workload> workloads = program::bind_workloads(program, options.datasets, options.sizes);
    const space::Space space = program::make_space(program, workloads);

    std::vector<std::string> warnings = space.warnings();
    std::optional<space::Point> start;
    if (space.valid().value > 0) {
        start = program::default_point(program, workloads, space);
        std::ranges::move(check_launches(program, workloads, space, *start), std::back_inserter(warnings));
    }
    if (const auto* none = std::get_if<program::NoBody>(&program.body)) {
        fmt::print(stderr, "note: {}\n", printable(none->why));
    }
    print_notes(options.program, program.notes);
    for (const std::string& warning : warnings) {
        fmt::print(stderr, "warning: {}\n", printable(warning));
    }

    if (options.list) {
        print_listing(space, options.json);
    } else {
        std::vector<Bindings> sizes;
        std::ranges::transform(workloads, std::back_inserter(sizes), &program::Workload::sizes);
        const Effects effects = space::analyse(program.space, sizes);
        if (options.json) {
            print_json(program.space, space, start, effects, warnings);
        } else {
            print_report(program, workloads, space, start, effects);
        }
    }
    if (!start) {
        // An empty space is described first, and then refused as every command refuses it.
        program::default_point(program, workloads, space);
    }
}

} // namespace paretune::cli
