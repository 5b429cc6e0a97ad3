#include "tuner/program/common_reader.hpp"

#include "support/suggest.hpp"
#include "tuner/program/catalogue.hpp"
#include "tuner/program/file_keys.hpp"
#include "tuner/program/values.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

constexpr std::size_t longest_name = 100;

std::span<const Node> members_of(const Node& root, std::string_view key) {
    const Node* const node = root.find(key);
    return node == nullptr ? std::span<const Node>() : node->members();
}

std::string read_name(const Node& node) {
    const std::string& name = node.text();
    if (name.empty() || name.size() > longest_name ||
        std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 127; })) {
        node.fail("a name is one line of 1 to {} characters", longest_name);
    }
    return name;
}

void read_default_dataset(const Node& node, Program& program) {
    if (!program.dataset) {
        node.fail(R"(nothing uses a dataset; give a buffer "fill": "dataset", or remove this key)");
    }
    program.dataset->default_name = node.text();
    const std::vector<std::string> bundled = datasets::Dataset::bundled_names();
    std::error_code error;
    if (std::ranges::count(bundled, node.text()) == 0 && !exists(program.file.parent_path() / node.text(), error)) {
        node.fail("\"{}\" is neither a file beside this one nor bundled; {}", node.text(),
                  suggest(node.text(), bundled));
    }
}

void read_sizes(const Node& root, Scope& scope, Program& program) {
    const std::vector<std::string> given = program.dataset ? dataset_size_names() : std::vector<std::string>();
    for (const std::string& name : given) {
        scope.provide(name, Role::size);
    }
    for (const Node& size : members_of(root, "sizes")) {
        const expression::Expression formula = scope.formula(size, {Role::size});
        if (formula.variables().empty() && !to_number(size.blame([&] { return formula.evaluate({}); }))) {
            size.fail(R"(a size is a number; put text under "macros")");
        }
        // A size that datasets can give may be stated too, for raw files, which give no shape.
        if (std::ranges::count(given, size.key()) == 0) {
            scope.declare(size, Role::size);
        }
        program.sizes.push_back({size.key(), formula, size.is_decimal()});
    }
}

bool is_quoted_integer(const Scalar& value) {
    const auto* const text = std::get_if<std::string>(&value);
    return text != nullptr && !text->empty() && text->find_first_not_of("0123456789") == std::string::npos;
}

/// Fills in `parameter.values`.
space::Parameter read_values(space::Parameter parameter, const Node& list, Scope& scope) {
    parameter.values = scope.values(list);
    std::set<std::string> seen;
    for (std::size_t index = 0; index < parameter.values.size(); ++index) {
        const Scalar& value = parameter.values[index];
        const Node& place = list.is_list() ? list.items()[index] : list;
        place.blame([&] { check_macro_value(value); });
        if (parameter.is_flag && to_number(value)) {
            place.fail(R"(a flag is a string of compiler options, or "" for none)");
        }
        if (!parameter.clock.empty() && to_number(value).value_or(0) <= 1) {
            place.fail("a clock's value is a number of MHz, such as 1600");
        }
        if (!seen.insert(identity(value)).second) {
            place.fail("the value \"{}\" is repeated; list each value once", to_text(value));
        }
    }
    if (!parameter.is_flag && std::ranges::all_of(parameter.values, is_quoted_integer)) {
        list.fail("these numbers are in quotes, so expressions would take them as text; remove the quotes");
    }
    return parameter;
}

space::Parameter read_clock(const Node& node, Scope& scope, const Program& program) {
    node.allow_only(file_keys::clock);
    const Node& clock = node.require("clock", R"("cpu")");
    if (clock.text() != "cpu" && clock.text() != "gpu") {
        clock.fail(R"(there is no clock "{}"; write "cpu" or "gpu")", clock.text());
    }
    if (std::ranges::count(program.space.parameters, clock.text(), &space::Parameter::clock) != 0) {
        clock.fail("another parameter already sets this clock; keep one of them");
    }
    return read_values({.name = node.key(), .clock = clock.text()}, node.require("values", "[800, 1600]"), scope);
}

void read_catalogue(const Node& node, const Node& root, Scope& scope, Program& program) {
    // Checks the name, but leaves it undeclared: only the parameters that it stands for have values.
    Scope().declare(node, Role::parameter);
    for (space::Parameter& parameter : expand_catalogue(node, root, program)) {
        if (scope.role_of(parameter.name)) {
            node.fail("its flag {} has a name that is already in use; rename one of them", parameter.name);
        }
        node.blame([&] { scope.provide(parameter.name, Role::parameter); });
        program.space.parameters.push_back(std::move(parameter));
    }
}

void read_parameter(const Node& node, const Node& root, Scope& scope, Program& program) {
    if (node.is_object() && node.find("catalogue") != nullptr) {
        read_catalogue(node, root, scope, program);
        return;
    }
    scope.declare(node, Role::parameter);
    std::vector<space::Parameter>& parameters = program.space.parameters;
    if (!node.is_object()) {
        parameters.push_back(read_values({node.key()}, node, scope));
    } else if (node.find("clock") != nullptr) {
        parameters.push_back(read_clock(node, scope, program));
    } else {
        node.allow_only(node.find("flag") == nullptr ? file_keys::Keys{"flag", "catalogue", "clock"} : file_keys::flag);
        const Node& list = node.require("flag", R"(["", "-cl-mad-enable"])");
        parameters.push_back(read_values({.name = node.key(), .is_flag = true}, list, scope));
    }
}

void read_default(const Node& root, const Scope& scope, Program& program) {
    for (const Node& choice : members_of(root, "default")) {
        const auto parameter = std::ranges::find(program.space.parameters, choice.key(), &space::Parameter::name);
        if (parameter == program.space.parameters.end()) {
            choice.fail("there is no such parameter; {}", suggest(choice.key(), scope.names_of(Role::parameter)));
        }
        const auto value = std::ranges::find(parameter->values, identity(choice.scalar()), identity);
        if (value == parameter->values.end()) {
            std::vector<std::string> choices;
            std::ranges::transform(parameter->values, std::back_inserter(choices), identity);
            choice.fail("\"{}\" is not among the values of {}; add it there, or {}", to_text(choice.scalar()),
                        parameter->name, suggest("", choices));
        }
        program.stated_default[parameter->name] = *value;
    }
}

std::vector<expression::Expression> read_conditions(const Node* list, Scope& scope, std::initializer_list<Role> roles) {
    std::vector<expression::Expression> conditions;
    for (const Node& condition : list == nullptr ? std::span<const Node>() : list->one_or_more()) {
        conditions.push_back(scope.formula(condition, roles));
    }
    return conditions;
}

void read_objectives(const Node& list, const Scope& scope, Program& program) {
    for (const Node& node : list.one_or_more()) {
        const std::string& metric = node.text();
        if (scope.role_of(metric) != Role::metric) {
            node.fail("unknown metric \"{}\"; {}", metric, suggest(metric, scope.names_of(Role::metric)));
        }
        if (std::ranges::count(program.objectives, metric, &Objective::metric) != 0) {
            node.fail("\"{}\" is already an objective; name it once", metric);
        }
        program.objectives.push_back({metric, list.key() == "maximize"});
    }
}

SearchWishes read_wishes(const Node& node) {
    node.allow_only(file_keys::search);
    SearchWishes wishes;
    if (const Node* strategy = node.find("strategy")) {
        wishes.strategy = strategy->text();
    }
    if (const Node* budget = node.find("budget")) {
        if (whole_number(budget->scalar()).value_or(0) < 1) {
            budget->fail("a budget is a whole number of configurations, from 1 up");
        }
        wishes.budget = *whole_number(budget->scalar());
    }
    if (const Node* fraction = node.find("fraction")) {
        if (wishes.fraction = fraction->number(); *wishes.fraction <= 0 || *wishes.fraction > 1) {
            fraction->fail("a share of the space is above 0 and at most 1");
        }
    }
    if (const Node* seconds = node.find("seconds")) {
        if (wishes.seconds = seconds->number(); *wishes.seconds <= 0) {
            seconds->fail("a time is a positive number of seconds");
        }
    }
    return wishes;
}

} // namespace

std::string name_from_path(const std::filesystem::path& file) {
    return (file.filename() == "program.json" ? weakly_canonical(absolute(file).parent_path()).filename() : file.stem())
        .string();
}

void read_common(const Node& root, Scope& scope, Program& program) {
    const Node* const name = root.find("name");
    program.name = name == nullptr ? name_from_path(program.file) : read_name(*name);
    if (const Node* description = root.find("description")) {
        program.description = description->text();
    }
    if (const Node* dataset = root.find("dataset")) {
        read_default_dataset(*dataset, program);
    }
    for (const std::string& metric : measured_metrics(program)) {
        scope.provide(metric, Role::metric);
    }
    read_sizes(root, scope, program);
    for (const Node& parameter : root.require("parameters", R"({"WG": [32, 64, 128]})").members()) {
        read_parameter(parameter, root, scope, program);
    }
    read_default(root, scope, program);
    program.space.constraints = read_conditions(root.find("constraints"), scope, {Role::parameter, Role::size});
    for (const Node& metric : members_of(root, "metrics")) {
        program.metrics.push_back({metric.key(), scope.formula(metric, {Role::metric, Role::parameter, Role::size})});
        scope.declare(metric, Role::metric);
    }
    for (const Node& member : root.members()) {
        if (member.key() == "minimize" || member.key() == "maximize") {
            read_objectives(member, scope, program);
        }
    }
    if (program.objectives.empty()) {
        program.objectives.push_back({"time"});
    }
    program.requirements = read_conditions(root.find("require"), scope, {Role::metric});
    if (const Node* search = root.find("search")) {
        program.search = read_wishes(*search);
    }
}

} // namespace paretune::program
