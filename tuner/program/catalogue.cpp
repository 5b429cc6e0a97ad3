#include "tuner/program/catalogue.hpp"

#include "support/files.hpp"
#include "support/suggest.hpp"
#include "tuner/program/catalogue_compiler.hpp"
#include "tuner/program/file_keys.hpp"
#include "tuner/program/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace paretune::program {
namespace {

struct Flag {
    std::string name;
    /// Each is one or more options. Leaving the flag out is not among them.
    std::vector<std::string> forms;
    bool numerical = false;
    /// The macro by which the compiler names the only processor family that this is for; empty for all.
    std::string target;

    bool answers_to(const std::string& word) const { return name == word || std::ranges::count(forms, word) != 0; }
};

struct Catalogue {
    std::vector<std::string> levels;
    std::vector<Flag> flags;
};

std::vector<std::string> texts(const Node& node) {
    std::vector<std::string> words;
    std::ranges::transform(node.one_or_more(), std::back_inserter(words), &Node::text);
    return words;
}

Catalogue read_catalogue(const std::string& name) {
    const auto root = Node::parse_file(share_folder() / "meta/flags" / (name + ".json"));
    Catalogue catalogue;
    const auto add = [&](const Node& section, bool numerical, const std::string& target) {
        for (const Node& flag : section.members()) {
            catalogue.flags.push_back({flag.key(), texts(flag), numerical, target});
        }
    };
    if (const Node* levels = root->find("levels")) {
        catalogue.levels = texts(*levels);
    }
    if (const Node* targets = root->find("targets")) {
        std::ranges::for_each(targets->members(), [&](const Node& target) { add(target, false, target.key()); });
    }
    add(root->require("flags", "{}"), false, "");
    // Last, so that they override what a processor's flag does to keep results the same.
    add(root->require("numerical", "{}"), true, "");
    return catalogue;
}

bool is_named_like_compiler(std::string_view word) {
    const std::string_view stem = word.substr(0, word.find_last_not_of("-.0123456789") + 1);
    constexpr std::array endings = {"gcc", "g++", "clang", "clang++", "gfortran", "/cc", "/c++", "mpicc", "mpicxx"};
    return word.find_first_of(" {") == std::string_view::npos &&
           (stem == "cc" || stem == "c++" ||
            std::ranges::any_of(endings, [&](const char* ending) { return stem.ends_with(ending); }));
}

/// The compiler that a build command starts, such as "g++-12", or hands to make or CMake, as in "CC=clang".
std::optional<std::string> compiler_in(const Node& command) {
    const std::set<std::string_view> settings = {"CC=", "CXX=", "-DCMAKE_C_COMPILER=", "-DCMAKE_CXX_COMPILER="};
    for (const Node& item : command.is_list() ? command.items() : std::span<const Node>()) {
        if (!item.is_text()) {
            if (std::optional<std::string> found = compiler_in(item)) {
                return found;
            }
            continue;
        }
        const std::string_view word = item.text();
        const std::size_t start = word.find('=') + 1;
        const bool may_name_it =
            start == 0 ? &item == command.items().data() : settings.contains(word.substr(0, start));
        if (may_name_it && is_named_like_compiler(word.substr(start))) {
            return std::string(word.substr(start));
        }
    }
    return std::nullopt;
}

std::vector<std::string> compiler_command(const Node& entry, const Node& root, const std::string& catalogue) {
    if (const Node* stated = entry.find("compiler")) {
        if (stated->one_or_more().empty()) {
            stated->fail(R"(the list is empty; name the compiler, as in "gcc-12")");
        }
        return texts(*stated);
    }
    const Node* const build = root.find("build");
    return {(build == nullptr ? std::nullopt : compiler_in(*build)).value_or(catalogue)};
}

/// Applies "only", "exclude" and "numerical". The lists may name flags, or single forms of them.
void select(const Node& entry, std::vector<Flag>& flags) {
    const bool numerical = entry.find("numerical") != nullptr && entry.find("numerical")->boolean();
    std::vector<std::string> names;
    std::ranges::transform(flags, std::back_inserter(names), &Flag::name);
    const auto listed = [&](std::string_view key) {
        const Node* const list = entry.find(key);
        for (const Node& word : list == nullptr ? std::span<const Node>() : list->one_or_more()) {
            const auto flag = std::ranges::find_if(flags, [&](const Flag& f) { return f.answers_to(word.text()); });
            if (flag == flags.end()) {
                word.fail("the catalogue has no \"{}\"; {}", word.text(), suggest(word.text(), names));
            }
            if (key == "only" && flag->numerical && !numerical) {
                word.fail(R"("{}" can change numerical results; add "numerical": true to allow that)", word.text());
            }
        }
        return list == nullptr ? std::vector<std::string>() : texts(*list);
    };
    const std::vector<std::string> only = listed("only");
    const std::vector<std::string> excluded = listed("exclude");
    for (Flag& flag : flags) {
        std::erase_if(flag.forms, [&](const std::string& form) {
            const auto is_in = [&](const std::vector<std::string>& list) {
                return std::ranges::count(list, form) + std::ranges::count(list, flag.name) != 0;
            };
            return (flag.numerical && !numerical) || is_in(excluded) || (entry.find("only") != nullptr && !is_in(only));
        });
    }
}

/// The base level comes first. A list states all the levels.
std::vector<Scalar> levels_of(const Node& entry, std::vector<std::string> levels) {
    if (const Node* stated = entry.find("level")) {
        const std::vector<std::string> own = texts(*stated);
        if (own.empty() || !std::ranges::all_of(own, [](const auto& level) { return level.starts_with("-O"); })) {
            stated->fail(R"(give an optimisation level such as "-O2", or a list of them)");
        }
        stated->blame([&] { std::ranges::for_each(own, check_macro_value); });
        levels.resize(stated->is_list() ? 0 : levels.size());
        levels.insert(levels.begin(), own.begin(), own.end());
    }
    std::vector<Scalar> values;
    std::set<std::string> seen;
    std::ranges::copy_if(levels, std::back_inserter(values),
                         [&](const std::string& level) { return seen.insert(level).second; });
    return values;
}

/// One call takes every flag's first form, the next every second form: a compiler may refuse two forms of one flag.
void drop_refused(const Compiler& compiler, std::vector<Flag>& flags) {
    std::set<std::string> accepted;
    for (std::size_t rank = 0;; ++rank) {
        std::vector<std::string> forms;
        for (const Flag& flag : flags) {
            if (rank < flag.forms.size()) {
                forms.push_back(flag.forms[rank]);
            }
        }
        if (forms.empty()) {
            break;
        }
        std::ranges::move(compiler.accepted(forms), std::inserter(accepted, accepted.end()));
    }
    for (Flag& flag : flags) {
        std::erase_if(flag.forms, [&](const std::string& form) { return !accepted.contains(form); });
    }
}

Catalogue for_compiler(const Node& entry, const Node& root, const Program& program, const std::string& name) {
    const std::vector<std::string> command = compiler_command(entry, root, name);
    const Compiler compiler = entry.blame([&] { return Compiler(command, program.file.parent_path()); });
    const std::string family = compiler.defines("__clang__") ? "clang" : compiler.defines("__GNUC__") ? "gcc" : "";
    if (family.empty()) {
        entry.fail(R"({} is neither GCC nor Clang, so it has no catalogue; list its options with {{"flag": [...]}})",
                   command.back());
    }
    if (name != "cc" && name != family) {
        entry.fail(R"({} takes the catalogue "{}", not "{}"; write that, or "cc" for either)", command.back(), family,
                   name);
    }
    Catalogue catalogue = read_catalogue(family);
    select(entry, catalogue.flags);
    std::erase_if(catalogue.flags,
                  [&](const Flag& flag) { return !flag.target.empty() && !compiler.defines(flag.target); });
    entry.blame([&] { drop_refused(compiler, catalogue.flags); });
    return catalogue;
}

Catalogue for_opencl(const Node& entry) {
    for (const char* key : {"compiler", "level"}) {
        if (const Node* node = entry.find(key)) {
            node->fail("this has no meaning for OpenCL; remove it");
        }
    }
    Catalogue catalogue = read_catalogue("opencl");
    select(entry, catalogue.flags);
    return catalogue;
}

} // namespace

void require_installed_compilers(const Node& root) {
    const Node* const parameters = root.find("parameters");
    for (const Node& entry : parameters == nullptr ? std::span<const Node>() : parameters->members()) {
        if (!entry.is_object() || entry.find("catalogue") == nullptr) {
            continue;
        }
        const std::vector<std::string> command = compiler_command(entry, root, "cc");
        if (command.size() > 1 || command[0].find('/') != std::string::npos || !is_named_like_compiler(command[0])) {
            entry.fail(
                "loading the bundle would start {}; if you trust it, name this file in place of the bundle's folder",
                fmt::join(command, " "));
        }
    }
}

std::vector<space::Parameter> expand_catalogue(const Node& entry, const Node& root, const Program& program) {
    entry.allow_only(file_keys::catalogue);
    const Node& chosen = entry.require("catalogue", R"("gcc")");
    const std::string& name = chosen.text();
    if (const std::vector<std::string> known = {"gcc", "clang", "cc", "opencl"}; std::ranges::count(known, name) == 0) {
        chosen.fail("there is no catalogue \"{}\"; {}", name, suggest(name, known));
    }
    if (name != "opencl" && std::holds_alternative<KernelBody>(program.body)) {
        chosen.fail(R"(kernels are built by the OpenCL driver; use the catalogue "opencl")");
    }
    const Catalogue catalogue = name == "opencl" ? for_opencl(entry) : for_compiler(entry, root, program, name);
    std::vector<space::Parameter> parameters;
    if (!catalogue.levels.empty()) {
        parameters.push_back({entry.key() + "_level", levels_of(entry, catalogue.levels), true});
    }
    for (const Flag& flag : catalogue.flags) {
        if (!flag.forms.empty()) {
            parameters.push_back({entry.key() + "_" + flag.name, {std::string()}, true});
            std::ranges::copy(flag.forms, std::back_inserter(parameters.back().values));
        }
    }
    if (parameters.empty()) {
        entry.fail(R"(no flag is left; exclude fewer, or add "numerical": true)");
    }
    return parameters;
}

} // namespace paretune::program
