#include "tuner/program/command_reader.hpp"

#include "support/suggest.hpp"
#include "tuner/program/command_plan.hpp"
#include "tuner/program/common_reader.hpp"
#include "tuner/program/digest.hpp"
#include "tuner/program/file_keys.hpp"
#include "tuner/program/inputs.hpp"
#include "tuner/program/kernel_reader.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> fixed_placeholders = {"flags", "exe", "scratch", "dataset", "bin"};

/// Looked up ahead of the rest, since a dataset brings sizes into scope.
bool mentions_dataset(const Node& node) {
    if (node.is_list() || node.is_object()) {
        return std::ranges::any_of(node.is_list() ? node.items() : node.members(), mentions_dataset);
    }
    return node.is_text() && node.blame([&] { return parse_template(node.text()); }).uses("dataset");
}

std::optional<DatasetUse> find_dataset_placeholder(const Node& root) {
    for (const char* key : {"build", "run", "env"}) {
        if (const Node* node = root.find(key); node != nullptr && mentions_dataset(*node)) {
            return DatasetUse{.type = {datasets::NumberType::u8}};
        }
    }
    for (const char* key : {"dataset", "dataset_format"}) {
        if (const Node* node = root.find(key)) {
            node->fail(R"(nothing uses a dataset; put {{dataset}} in "run", or remove this key)");
        }
    }
    return std::nullopt;
}

/// Reads the parts of the file that may hold placeholders.
class TemplateReader {
public:
    TemplateReader(const Scope& scope, const Program& program, bool builds)
        : program_(program), builds_(builds), names_(fixed_placeholders) {
        for (const Role role : {Role::parameter, Role::size}) {
            std::ranges::move(scope.names_of(role), std::back_inserter(names_));
        }
    }

    bool was_used(const std::string& name) const { return used_.contains(name); }

    Template text(const Node& node) {
        const std::string spelling = to_text(node.scalar());
        Template parsed = node.blame([&] { return parse_template(spelling); });
        for (const Template::Part& part : parsed.parts) {
            if (!part.is_placeholder || !used_.insert(part.text).second) {
                continue;
            }
            if (std::ranges::count(names_, part.text) == 0) {
                node.fail("unknown placeholder {{{0}}}; {1} (for the braces themselves, write {{{{{0}}}}})", part.text,
                          suggest(part.text, names_));
            }
            if (part.text == "exe" && !builds_) {
                node.fail(R"(nothing builds {{exe}}; add "build", or name the program itself)");
            }
        }
        return parsed;
    }

    CommandTemplate command(const Node& node) {
        if (node.is_text()) {
            node.fail(
                R"(a command is a list of arguments, as in ["make", "-j2"]; for a shell, write ["sh", "-c", "..."])");
        }
        CommandTemplate command;
        for (const Node& argument : node.items()) {
            command.push_back(text(argument));
        }
        if (command.empty() || command[0].parts.empty()) {
            node.fail("this command is empty; name the program first, and then its arguments");
        }
        return command;
    }

    std::vector<CommandTemplate> commands(const Node& node) {
        if (!node.is_list() || std::ranges::none_of(node.items(), &Node::is_list)) {
            return {command(node)};
        }
        std::vector<CommandTemplate> commands;
        for (const Node& step : node.items()) {
            commands.push_back(command(step));
        }
        return commands;
    }

    OutputFile output(const Node& node, const Tolerance& common) {
        OutputFile file{.tolerance = common};
        if (node.is_object()) {
            node.allow_only(file_keys::output_file);
            file.tolerance = read_tolerance(node, common);
            if (const Node* type = node.find("type"); type != nullptr && type->text() != "text") {
                file.type = read_type(*type, type->text(), {"text"});
            }
        }
        const Node& path = node.is_object() ? node.require("path", R"("{scratch}/out.bin")") : node;
        file.path = text(path);
        if (path.text().empty() || real_path(program_.file.parent_path() / path.text()) == real_path(program_.file)) {
            path.fail("name a file that the run writes; it is removed before each run");
        }
        return file;
    }

private:
    const Program& program_;
    bool builds_;
    std::vector<std::string> names_;
    std::set<std::string> used_;
};

void read_verification(const Node& node, TemplateReader& reader, CommandBody& body) {
    if (!node.is_object()) {
        body.stdout_check = node.boolean() ? StdoutCheck::always : StdoutCheck::never;
        return;
    }
    node.allow_only(file_keys::command_verify);
    body.stdout_tolerance = read_tolerance(node, {});
    if (const Node* files = node.find("files")) {
        for (const Node& file : files->one_or_more()) {
            body.outputs.push_back(reader.output(file, body.stdout_tolerance));
        }
    }
    const Node* const printed = node.find("stdout");
    body.stdout_check =
        (printed == nullptr ? body.outputs.empty() : printed->boolean()) ? StdoutCheck::always : StdoutCheck::never;
}

void read_templates(const Node& root, const Scope& scope, Program& program, CommandBody& body) {
    const Node* const build = root.find("build");
    TemplateReader reader(scope, program, build != nullptr);
    if (build != nullptr) {
        body.build = reader.commands(*build);
    }
    body.run = reader.command(*root.find("run"));
    if (const Node* environment = root.find("env")) {
        for (const Node& variable : environment->members()) {
            if (variable.key().empty() || variable.key().find_first_of({"= \0", 3}) != std::string::npos) {
                variable.fail(R"(this cannot name a variable; write them as in {{"OMP_NUM_THREADS": "4"}})");
            }
            body.environment[variable.key()] = reader.text(variable);
        }
    }
    if (run_uses(body, "exe") && !build_uses(body, "exe") && !build_uses(body, "scratch")) {
        build->fail(
            R"("run" starts {{exe}}, but nothing here writes it; add "-o", "{{exe}}", or run what this builds)");
    }
    if (const Node* verify = root.find("verify")) {
        read_verification(*verify, reader, body);
    }
    for (const std::string& name : program.dataset ? dataset_size_names() : std::vector<std::string>()) {
        if ((scope.was_read(name) || reader.was_used(name)) &&
            std::ranges::count(program.sizes, name, &Size::name) == 0) {
            program.dataset->sizes_read.push_back(name);
        }
    }
}

void read_sources(const Node& root, const fs::path& folder, CommandBody& body) {
    if (const Node* sources = root.find("sources")) {
        for (const Node& source : sources->one_or_more()) {
            body.sources.push_back(real_path(folder / source.text()));
            if (std::error_code error; !exists(body.sources.back(), error)) {
                source.fail("there is no \"{}\"; paths are relative to this file, and take no wildcards",
                            source.text());
            }
            if (is_within(real_path(folder), body.sources.back())) {
                source.fail(
                    "this folder holds the program file, and whatever is dropped beside it; name files or subfolders");
            }
        }
    }
    // A program that comes with Paretune is known without watching a run.
    if (const auto& parts = body.run[0].parts; parts.size() == 2 && parts[0].is_placeholder && parts[0].text == "bin") {
        body.sources.push_back(real_path(bin_folder() + parts[1].text));
    }
}

void refuse_reserved_names(const Node& root) {
    for (const char* key : {"sizes", "parameters"}) {
        for (const std::string& name : root.find(key) == nullptr ? file_keys::Keys() : fixed_placeholders) {
            if (const Node* clash = root.find(key)->find(name)) {
                clash->fail("{{{}}} already has a meaning in commands; choose another name", name);
            }
        }
    }
}

} // namespace

bool is_command_program(const Node& root) {
    return root.is_object() && root.find("steps") == nullptr &&
           (root.find("run") != nullptr || root.find("build") != nullptr);
}

Program read_command_program(const Node& root, const fs::path& file) {
    file_keys::Keys keys = file_keys::command;
    keys.insert(keys.end(), file_keys::common.begin(), file_keys::common.end());
    root.allow_only(keys);
    root.require("run", R"(["{exe}"])");
    refuse_reserved_names(root);
    Program program{.file = file, .dataset = find_dataset_placeholder(root), .body = CommandBody()};
    auto& body = std::get<CommandBody>(program.body);
    read_command_metrics(root, body);
    if (program.dataset) {
        std::erase_if(body.presumed,
                      [](const auto& name) { return std::ranges::count(dataset_size_names(), name) != 0; });
    }
    if (const Node* opencl = root.find("opencl")) {
        body.uses_opencl = opencl->boolean();
    }
    Scope scope;
    read_common(root, scope, program);
    if (const Node* cores = root.find("cores")) {
        body.cores = scope.formula(*cores, {Role::parameter, Role::size});
    }
    read_templates(root, scope, program, body);
    if (const Node* format = root.find("dataset_format")) {
        if (format->text() != "pgm") {
            format->fail(
                R"(the only format that datasets are converted to is "pgm"; leave this out to pass them as they are)");
        }
        body.wants_pgm = true;
    }
    read_sources(root, file.parent_path(), body);
    body.recipe = command_recipe(program, body);
    program.fingerprint = current_fingerprint(program);
    return program;
}

} // namespace paretune::program
