#include "tuner/program/program.hpp"

#include "support/files.hpp"
#include "support/suggest.hpp"
#include "tuner/program/c_tokens.hpp"
#include "tuner/program/catalogue.hpp"
#include "tuner/program/command_reader.hpp"
#include "tuner/program/kernel_reader.hpp"
#include "tuner/program/t1_reader.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

fs::path bundled_file(std::string_view name) {
    return share_folder() / "programs" / name / "program.json";
}

/// A bundled name gives way to the user's own folder of that name, but not to a file, which may be any executable.
fs::path locate(std::string_view name) {
    fs::path path(name);
    if (!name.empty() && is_file(path / "program.json")) {
        return path / "program.json";
    }
    const std::vector<std::string> bundled = bundled_names();
    if (!name.empty() && is_file(path / "bundle.json")) {
        const std::unique_ptr<const Node> manifest = Node::parse_file(path / "bundle.json");
        const Node* const installed = manifest->find("bundled");
        return installed != nullptr && std::ranges::count(bundled, installed->text()) != 0
                   ? bundled_file(installed->text())
                   : path / manifest->require("program_file", R"("program/program.json")").text();
    }
    if (std::ranges::count(bundled, name) != 0) {
        return bundled_file(name);
    }
    std::error_code error;
    if (fs::is_directory(path, error)) {
        throw InputError(
            "{0}: this folder holds no program.json; name the program file, or write one with: paretune init {0}",
            name);
    }
    if (among(path.extension().string(), {".cl", ".c", ".cpp", ".cc"})) {
        throw InputError("{0}: this is a source, not a program file; write one with: paretune init {0}", name);
    }
    if (!fs::exists(path, error) && is_file(path.string() + ".json")) {
        throw InputError("the program \"{0}\" is neither a file nor bundled; did you mean {0}.json?", name);
    }
    if (!fs::exists(path, error) && name.find_first_of("./") == std::string::npos) {
        throw InputError("the program \"{}\" is neither a file nor bundled; {}", name, suggest(name, bundled));
    }
    return path;
}

} // namespace

Program load(std::string_view name) {
    const fs::path file = locate(name);
    const std::unique_ptr<const Node> root = Node::parse_file(file);
    if (is_file(fs::path(name) / "bundle.json")) {
        // A mere query loads it.
        require_installed_compilers(*root);
    }
    if (is_t1(*root)) {
        return read_t1(*root, file);
    }
    return is_command_program(*root) ? read_command_program(*root, file) : read_kernel_program(*root, file);
}

std::vector<std::string> bundled_names() {
    std::vector<std::string> names;
    std::error_code none_bundled;
    for (const fs::path& folder : fs::directory_iterator(share_folder() / "programs", none_bundled)) {
        if (is_file(folder / "program.json")) {
            names.push_back(folder.filename().string());
        }
    }
    std::ranges::sort(names);
    return names;
}

std::string bundled_description(std::string_view name) {
    return Node::parse_file(bundled_file(name))->require("description", R"("What it computes")").text();
}

const std::vector<std::string>& dataset_size_names() {
    static const std::vector<std::string> names = {"width", "height", "count"};
    return names;
}

std::vector<std::string> measured_metrics(const Program& program) {
    if (const auto* none = std::get_if<NoBody>(&program.body)) {
        std::vector<std::string> names = {"time"};
        std::ranges::remove_copy(none->metrics, std::back_inserter(names), "time");
        return names;
    }
    std::vector<std::string> names = {"time", "time_min", "time_expected", "time_variation", "build_time"};
    names.insert(names.end(), {"energy", "cpu_mhz", "gpu_mhz"});
    const auto* const command = std::get_if<CommandBody>(&program.body);
    if (command == nullptr) {
        names.insert(names.end(), {"time_with_transfers", "max_error"});
        return names;
    }
    names.insert(names.end(), {"wall_time", "peak_memory", "binary_size"});
    const auto add = [&](const std::string& name) {
        if (std::ranges::count(names, name) == 0) {
            names.push_back(name);
        }
    };
    std::ranges::for_each(command->reports, add);
    std::ranges::for_each(command->presumed, add);
    std::ranges::for_each(command->patterns, add, &Pattern::metric);
    return names;
}

} // namespace paretune::program
