#include "tuner/program/t1_reader.hpp"

#include "support/hash.hpp"
#include "tuner/program/common_reader.hpp"
#include "tuner/program/values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace paretune::program {
namespace {

/// `Type` is ignored, since real files give "int" for fractions; so is `Default`, which is often not among the values.
void read_parameter(const Node& entry, Scope& scope, std::vector<space::Parameter>& parameters) {
    space::Parameter parameter{entry.require("Name", R"("WG")").text(),
                               scope.values(entry.require("Values", R"("[32, 64]")"))};
    std::set<std::string> seen;
    std::erase_if(parameter.values, [&](const Scalar& value) { return !seen.insert(identity(value)).second; });
    const auto earlier = std::ranges::find(parameters, parameter.name, &space::Parameter::name);
    if (earlier == parameters.end()) {
        entry.blame([&] { scope.provide(parameter.name, Role::parameter); });
        parameters.push_back(std::move(parameter));
    } else if (earlier->values != parameter.values) {
        entry.fail("\"{}\" is declared again with other values; keep one declaration", parameter.name);
    }
}

} // namespace

bool is_t1(const Node& root) {
    return root.find("ConfigurationSpace") != nullptr;
}

Program read_t1(const Node& root, const std::filesystem::path& file) {
    Program program{.name = name_from_path(file), .file = file, .objectives = {{"time"}}};
    const Node& space = *root.find("ConfigurationSpace");
    Scope scope;
    for (const Node& entry : space.require("TuningParameters", R"([{"Name": "WG", "Values": "[32, 64]"}])").items()) {
        read_parameter(entry, scope, program.space.parameters);
    }
    // A condition's own list of `Parameters` is unreliable, so the names are taken from the expression.
    for (const std::string_view key : {"Conditions", "Constraints", "constraints"}) {
        const Node* const list = space.find(key);
        for (const Node& entry : list == nullptr || list->is_null() ? std::span<const Node>() : list->items()) {
            const Node& text = entry.is_object() ? entry.require("Expression", R"("WG <= 256")") : entry;
            program.space.constraints.push_back(scope.formula(text, {Role::parameter}));
        }
    }
    std::vector<std::string> names = scope.names_of(Role::parameter);
    std::ranges::sort(names);
    program.fingerprint = content_hash(fmt::format("space {} {}", program.name, fmt::join(names, " ")));
    return program;
}

} // namespace paretune::program
