#include "tuner/program/t1_reader.hpp"

#include "support/hash.hpp"
#include "tuner/program/c_tokens.hpp"
#include "tuner/program/common_reader.hpp"
#include "tuner/program/kernel_reader.hpp"
#include "tuner/program/t1_translation.hpp"
#include "tuner/program/values.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cmath>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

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

/// The first limit reached stops a run, so of two of a kind the smaller counts.
void add_limit(std::string_view kind, const Node& value, SearchWishes& wishes) {
    const double limit = value.is_text() ? std::strtod(value.text().c_str(), nullptr) : value.number();
    if (!(limit > 0 && limit < 1e15)) {
        value.fail("a limit is a positive number");
    }
    if (kind == "TuningDuration" || kind == "time_limit") {
        wishes.seconds = std::min(limit, wishes.seconds.value_or(limit));
    } else if (kind == "ConfigurationFraction" || kind == "fraction") {
        wishes.fraction = std::min(limit, wishes.fraction.value_or(1));
    } else if (kind == "ConfigurationCount" || kind == "max_fevals") {
        const auto count = static_cast<std::size_t>(std::ceil(limit));
        wishes.budget = std::min(count, wishes.budget.value_or(count));
    } else {
        value.fail("\"{}\" is no kind of budget; use TuningDuration, ConfigurationCount or ConfigurationFraction",
                   kind);
    }
}

/// `auto` stands in for each of the cleverer strategies.
SearchWishes read_t1_wishes(const Node& root) {
    const Node* const search = t1_member(&root, "Search");
    const std::string name = t1_text(search, "Name");
    SearchWishes wishes{among(name, {"Deterministic", "brute_force"}) ? "exhaustive"
                        : among(name, {"Random", "random_sample"})    ? "random"
                                                                      : ""};
    if (const Node* budgets = t1_member(&root, "Budget")) {
        for (const Node& budget : budgets->one_or_more()) {
            add_limit(t1_text(&budget, "Type"), budget.require("BudgetValue", "100"), wishes);
        }
    }
    if (const Node* attributes = t1_member(search, "Attributes")) {
        for (const Node& attribute : attributes->one_or_more()) {
            if (const std::string kind = t1_text(&attribute, "Name");
                among(kind, {"max_fevals", "time_limit", "fraction"})) {
                add_limit(kind, attribute.require("Value", "100"), wishes);
            }
        }
    }
    return wishes;
}

/// KTT leaves out the ".json", and Kernel Tuner starts from the working folder.
fs::path find_recording(const std::string& name, const fs::path& folder) {
    for (const fs::path& file : {folder / name, folder / (name + ".json"), fs::path(name)}) {
        if (std::error_code error; fs::is_regular_file(file, error)) {
            return file;
        }
    }
    return {};
}

Program read_space(const Node& root, const fs::path& file) {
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
    program.recording = find_recording(t1_text(t1_kernel(root), "SimulationInput"), file.parent_path());
    return program;
}

/// Empty for OpenCL.
std::string foreign_language(const Node& root) {
    const std::string language = t1_text(t1_kernel(root), "Language");
    return strcasecmp(language.c_str(), "OpenCL") == 0 ? "" : language;
}

} // namespace

bool is_t1(const Node& root) {
    return root.find("ConfigurationSpace") != nullptr;
}

Program read_t1(const Node& root, const fs::path& file) {
    Program space = read_space(root, file);
    std::string why;
    try {
        space.search = read_t1_wishes(root);
        if (const std::string language = foreign_language(root); !language.empty()) {
            throw InputError("{}: its kernel is {}, and Paretune runs OpenCL; port the kernel, or tune a program that "
                             "launches it as a command",
                             file.string(), language);
        }
        std::vector<std::string> notes;
        const std::string text = translate_t1(root, space, file.parent_path(), notes);
        Program program =
            read_kernel_program(*Node::parse_text(file.string() + " as `paretune export` translates it", text), file);
        program.recording = space.recording;
        program.notes = std::move(notes);
        return program;
    } catch (const InputError& error) {
        why = error.what();
    }
    space.body = NoBody{why + ". As it is, only its search space can be used, by `check` and `simulate`",
                        t1_text(t1_kernel(root), "KernelName")};
    return space;
}

std::string t1_as_program_file(const fs::path& file, const fs::path& folder, std::vector<std::string>& notes) {
    const std::unique_ptr<const Node> root = Node::parse_file(file);
    Program space = read_space(*root, file);
    space.search = read_t1_wishes(*root);
    std::string text = translate_t1(*root, space, folder, notes);
    if (const std::string language = foreign_language(*root); !language.empty()) {
        notes.push_back(
            fmt::format(R"(the kernel is {}; port it to OpenCL C, and name that file under "source")", language));
    }
    return text;
}

} // namespace paretune::program
