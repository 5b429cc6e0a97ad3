#include "tuner/program/kernel_reader.hpp"

#include "tuner/program/common_reader.hpp"
#include "tuner/program/file_keys.hpp"
#include "tuner/program/sources.hpp"
#include "tuner/program/values.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

struct BuildOptions {
    /// Without the -I options, whose headers are written into the source.
    std::string text;
    std::vector<fs::path> include_folders;
    std::vector<std::string> macros;
};

bool reads_files(std::string_view option) {
    return option.starts_with("-I") || option.starts_with("-include") || option.starts_with("-isystem");
}

std::vector<std::string> option_words(const Node& node) {
    std::vector<std::string> words;
    for (const Node& entry : node.one_or_more()) {
        // In a list, a folder's name may hold blanks without quotes.
        const bool is_folder = entry.text().starts_with("-I") || (!words.empty() && words.back() == "-I");
        if (node.is_list() && is_folder && entry.text().find(" -") == std::string::npos) {
            words.push_back(entry.text());
        } else {
            std::ranges::move(split_options(entry.text()), std::back_inserter(words));
        }
    }
    return words;
}

BuildOptions read_options(const Node& node, const Scope& scope, const fs::path& folder) {
    BuildOptions options;
    const std::vector<std::string> words = option_words(node);
    for (std::size_t at = 0; at < words.size(); ++at) {
        std::string word = words[at];
        if ((word == "-I" || word == "-D") && at + 1 < words.size()) {
            word += words[++at];
        }
        if (word.starts_with("-I")) {
            std::erase(word, '"');
            const fs::path added = word.substr(std::min(word.find_first_not_of(' ', 2), word.size()));
            if (std::error_code error; added.empty() || !fs::is_directory(folder / added, error)) {
                node.fail("-I names \"{}\", which is not a folder; paths are relative to this file", added.string());
            }
            options.include_folders.push_back(added);
            continue;
        }
        if (reads_files(word)) {
            node.fail(R"({} would read a file that results are not tied to; list the header under "source")", word);
        }
        if (word.starts_with("-D")) {
            const std::string& name = options.macros.emplace_back(word.substr(2, word.find('=') - 2));
            if (const std::optional<Role> role = scope.role_of(name); role == Role::parameter || role == Role::macro) {
                node.fail("{} is already defined by this file; remove {}", name, word);
            }
        }
        options.text += (options.text.empty() ? "" : " ") + word;
    }
    return options;
}

void check_flags(const Node& parameters, const Program& program, BuildOptions& options) {
    for (const space::Parameter& parameter : program.space.parameters) {
        for (const Scalar& value : parameter.is_flag ? std::span(parameter.values) : std::span<const Scalar>()) {
            for (const std::string& word : split_options(to_text(value))) {
                if (reads_files(word)) {
                    parameters.find(parameter.name)
                        ->fail(R"(a flag cannot choose headers with {}; put -I under "options", and choose by #if)",
                               word);
                }
                // Any word may follow a lone -D, and a name too many only makes the signature check more careful.
                const std::size_t start = word.starts_with("-D") ? 2 : 0;
                options.macros.push_back(word.substr(start, word.find('=') - start));
            }
        }
    }
}

std::vector<Macro> read_macros(const Node& node, Scope& scope) {
    std::vector<Macro> macros;
    for (const Node& macro : node.members()) {
        try {
            macros.push_back({macro.key(), scope.formula(macro, {Role::parameter, Role::size, Role::macro})});
        } catch (const InputError& error) {
            throw InputError(R"({} (a string is an expression; text takes inner quotes, as in "'float'"))",
                             error.what());
        }
        if (macros.back().formula.variables().empty()) {
            macro.blame([&] { check_macro_value(macros.back().formula.evaluate({})); });
        }
        scope.declare(macro, Role::macro);
    }
    return macros;
}

void read_sources(const Node& node, const fs::path& folder, const BuildOptions& options, KernelBody& body) {
    SourceBundle bundle(folder, options.include_folders);
    for (const Node& source : node.one_or_more()) {
        const std::string& name = source.text();
        source.blame([&] { bundle.add(name); });
    }
    if (bundle.text().empty()) {
        node.fail("the list is empty; name at least one file");
    }
    body.source = bundle.text();
    body.files = bundle.files();
    for (const fs::path& added : options.include_folders) {
        // The file does not load without these, even if no header comes from them.
        if (added.is_relative()) {
            body.files.insert(folder / added);
        }
    }
}

/// The source's own #define would win, and every value would measure the same code.
void refuse_redefinitions(const Node* definitions, const Outline& outline) {
    for (const Node& name : definitions == nullptr ? std::span<const Node>() : definitions->members()) {
        if (!name.is_object() && outline.fixed_macros().contains(name.key())) {
            name.fail("the source has its own #define {0}, which would override this; put it under #ifndef {0}",
                      name.key());
        }
    }
}

void read_code(const Node& root, Scope& scope, const Program& program, KernelBody& body) {
    const fs::path folder = program.file.parent_path();
    const Node* const stated = root.find("options");
    BuildOptions options = stated == nullptr ? BuildOptions() : read_options(*stated, scope, folder);
    check_flags(*root.find("parameters"), program, options);
    body.options = options.text;
    read_sources(*root.find("source"), folder, options, body);
    for (const Role role : {Role::parameter, Role::macro}) {
        std::ranges::move(scope.names_of(role), std::back_inserter(options.macros));
    }
    const Outline outline(body.source, {options.macros.begin(), options.macros.end()});
    refuse_redefinitions(root.find("parameters"), outline);
    refuse_redefinitions(root.find("macros"), outline);
    for (const std::string& size : scope.names_of(Role::size)) {
        if (outline.own_names().contains(size) || outline.fixed_macros().contains(size)) {
            body.own_names.insert(size);
        }
    }
    const Node& steps = root.require("steps", R"([{"kernel": "f", "global": ["n"], "args": ["x"]}])");
    body.steps = read_steps(steps, scope, body.buffers, outline);
    if (const Node* verify = root.find("verify"); verify != nullptr && verify->find("steps") != nullptr) {
        body.reference_steps = read_steps(*verify->find("steps"), scope, body.buffers, outline);
    }
}

/// Looked up ahead of the rest, since a dataset brings sizes into scope.
std::optional<DatasetUse> find_dataset_use(const Node& buffers) {
    std::optional<DatasetUse> use;
    for (const Node& buffer : buffers.members()) {
        const Node* const fill = buffer.find("fill");
        const Node* const replaces = buffer.find("dataset");
        const bool is_needed = fill != nullptr && fill->is_text() && fill->text() == "dataset";
        if (is_needed || (replaces != nullptr && replaces->boolean())) {
            buffer.allow_only(file_keys::buffer);
            const Node& type = buffer.require("type", R"("uchar")");
            use = use.value_or(DatasetUse{.type = read_type(type, type.text()), .is_optional = true});
            use->is_optional = use->is_optional && !is_needed;
        }
    }
    return use;
}

} // namespace

Program read_kernel_program(const Node& root, const fs::path& file) {
    file_keys::Keys keys = file_keys::kernel;
    keys.insert(keys.end(), file_keys::common.begin(), file_keys::common.end());
    root.allow_only(keys);
    root.require("source", R"("kernel.cl")");
    Program program{.file = file, .body = KernelBody()};
    program.dataset = find_dataset_use(root.require("buffers", R"({"x": {"type": "float", "count": 1024}})"));
    Scope scope;
    scope.provide("i", Role::index);
    read_common(root, scope, program);
    auto& body = std::get<KernelBody>(program.body);
    if (const Node* macros = root.find("macros")) {
        body.macros = read_macros(*macros, scope);
    }
    body.buffers = read_buffers(root, scope, file.parent_path());
    read_code(root, scope, program, body);
    if (program.dataset) {
        std::ranges::copy_if(dataset_size_names(), std::back_inserter(program.dataset->sizes_read),
                             [&](const std::string& name) { return scope.was_read(name); });
    }
    program.fingerprint = kernel_fingerprint(program, body);
    return program;
}

} // namespace paretune::program
