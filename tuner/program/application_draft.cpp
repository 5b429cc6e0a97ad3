#include "support/error.hpp"
#include "support/files.hpp"
#include "tuner/program/application_habits.hpp"
#include "tuner/program/build_files.hpp"
#include "tuner/program/c_tokens.hpp"
#include "tuner/program/draft.hpp"
#include "tuner/program/draft_text.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_project_file = 8 << 20;
constexpr std::size_t most_project_entries = 20'000;

bool is_cpp_source(const fs::path& file) {
    return among(file.extension().string(), {".cpp", ".cc", ".cxx", ".C"});
}

bool is_translation_unit(const fs::path& file) {
    return file.extension() == ".c" || is_cpp_source(file);
}

bool is_build_file(const fs::path& file) {
    return among(file.filename().string(), {"CMakeLists.txt", "GNUmakefile", "makefile", "Makefile"});
}

/// Sources, headers and build files relative to the folder, the shallowest first. Hidden and build folders are skipped.
std::vector<fs::path> project_files(const fs::path& folder) {
    std::vector<fs::path> files;
    std::size_t seen = 0;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
         entry != fs::recursive_directory_iterator() && ++seen <= most_project_entries; entry.increment(error)) {
        const fs::path& path = entry->path();
        if (path.filename().string().starts_with('.') || fs::exists(path / "CMakeCache.txt", error)) {
            entry.disable_recursion_pending();
        } else if ((is_translation_unit(path) || is_build_file(path) ||
                    among(path.extension().string(), {".h", ".hpp"})) &&
                   entry->file_size(error) <= largest_project_file) {
            files.push_back(path.lexically_relative(folder));
        }
    }
    std::ranges::sort(files, {}, [](const fs::path& file) { return std::pair(std::ranges::distance(file), file); });
    return files;
}

/// Text that a command takes as it is, rather than as placeholders.
std::string braces_doubled(std::string text) {
    RE2::GlobalReplace(&text, RE2("[{}]", RE2::Latin1), R"(\0\0)");
    return text;
}

std::string command_list(Lines words) {
    std::ranges::transform(words, words.begin(), in_quotes);
    return one_line(words, "[]");
}

class ApplicationDrafter {
public:
    ApplicationDrafter(fs::path folder, std::vector<fs::path> files)
        : folder_(std::move(folder)), files_(std::move(files)), is_cpp_(std::ranges::any_of(files_, is_cpp_source)) {
        for (const fs::path& file : files_) {
            if (!is_build_file(file)) {
                habits_.learn_from(text_of(file));
            }
        }
        // A second definition on the command line would clash with the build's own.
        for (const fs::path& file : files_) {
            const std::string text = is_build_file(file) ? text_of(file) : "";
            std::erase_if(habits_.knobs, [&](const auto& knob) { return text.find(knob.first) != std::string::npos; });
        }
    }

    /// Without a build file, one compiler call builds all the sources.
    Draft write(const std::string& name, const fs::path& build_file) {
        if (build_file.empty()) {
            use_compiler();
        } else if (build_file == "CMakeLists.txt") {
            use_cmake();
        } else {
            use_make(build_file);
        }
        advice_.push_back(executable_.empty() ? "run: name the program that the build makes, and its arguments"
                                              : "run: add the arguments of a typical run");
        Lines top = {member("name", in_quotes(name)), member("parameters", parameters()), member("build", build_),
                     member("run", command_list({executable_.empty() ? "./" + braces_doubled(name) : executable_}))};
        if (!habits_.printed_units.empty()) {
            top.push_back(member("patterns", patterns()));
        }
        return {"", whole_file(top), advice_};
    }

private:
    std::string text_of(const fs::path& file) const { return read_file(folder_ / file, largest_project_file); }

    Lines tuned_options() const {
        Lines options;
        for (const auto& [name, value] : habits_.knobs) {
            options.push_back(fmt::format("-D{0}={{{0}}}", name));
        }
        options.emplace_back("{flags}");
        return options;
    }

    void use_compiler() {
        Lines words = tuned_options();
        words.insert(words.begin(), is_cpp_ ? "c++" : "cc");
        words.insert(words.end(), habits_.options.begin(), habits_.options.end());
        if (fs::is_directory(folder_ / "include")) {
            words.emplace_back("-Iinclude");
        }
        for (const fs::path& file : files_) {
            if (is_translation_unit(file)) {
                words.push_back(braces_doubled(file.string()));
            }
        }
        words.insert(words.end(), {"-o", "{exe}", "-lm"});
        build_ = command_list(words);
        executable_ = "{exe}";
        advice_.emplace_back("build: add any other options and libraries that it needs");
    }

    void use_make(const fs::path& makefile) {
        const std::string variable = is_cpp_ ? "CXXFLAGS" : "CFLAGS";
        const MakefileFacts facts = read_makefile(text_of(makefile), variable);
        Lines words;
        for (const std::string& flag : facts.flags) {
            if (among(flag, {"-O0", "-O1", "-O2", "-O3", "-Os"})) {
                level_ = flag;
            } else {
                words.push_back(braces_doubled(flag));
            }
        }
        std::ranges::copy(tuned_options(), std::back_inserter(words));
        build_ = command_list({"make", fmt::format("{}={}", variable, fmt::join(words, " "))});
        executable_ = facts.product.empty() ? "" : "./" + braces_doubled(facts.product);
        advice_.push_back(fmt::format("build: every compiler call must take its options from {}{}", variable,
                                      facts.has_other_flags ? "; add what the Makefile's conditions add to it" : ""));
    }

    void use_cmake() {
        const std::string options =
            fmt::format("-DCMAKE_{}_FLAGS_RELEASE=-DNDEBUG {}", is_cpp_ ? "CXX" : "C", fmt::join(tuned_options(), " "));
        build_ = block({command_list({"cmake", "-S", ".", "-B", "{scratch}", "-DCMAKE_BUILD_TYPE=Release", options}),
                        command_list({"cmake", "--build", "{scratch}"})},
                       "[]");
        for (const fs::path& file : files_) {
            std::string target = file.filename() == "CMakeLists.txt" && executable_.empty()
                                     ? cmake_argument(text_of(file), "add_executable")
                                     : "";
            if (target == "${PROJECT_NAME}") {
                target = cmake_argument(text_of("CMakeLists.txt"), "project");
            }
            if (!target.empty() && target.find('$') == std::string::npos) {
                executable_ = "{scratch}/" + braces_doubled((file.parent_path() / target).string());
            }
        }
    }

    std::string parameters() {
        Lines catalogue = {member("catalogue", R"("cc")")};
        if (!level_.empty()) {
            Lines levels = {"-O3", "-O2", "-Os"};
            std::erase(levels, level_);
            levels.insert(levels.begin(), level_);
            catalogue.push_back(member("level", command_list(levels)));
        }
        Lines members = {member("FLAGS", one_line(catalogue, "{}"))};
        for (const auto& [name, value] : habits_.knobs) {
            std::set<std::int64_t> others = {value / 4, value / 2, value * 2, value * 4};
            others.erase(0);
            members.push_back(member(name, fmt::format("[{}, {}]", value, fmt::join(others, ", "))));
            advice_.push_back(fmt::format("parameters: list the values that {} may take, the default first", name));
        }
        return block(members);
    }

    std::string patterns() {
        std::map<std::string, std::string> by_metric;
        for (const std::string& unit : habits_.printed_units) {
            std::string word = unit.substr(unit.starts_with(' ') ? 1 : 0);
            const std::string pattern = fmt::format(R"( *([0-9][0-9.e+-]*) ?{}\b)", word);
            std::ranges::replace(word, '/', '_');
            by_metric.emplace("printed_" + word, pattern);
        }
        Lines members;
        for (const auto& [metric, pattern] : by_metric) {
            members.push_back(member(metric, in_quotes(pattern)));
        }
        advice_.emplace_back("patterns: it seems to print timings, which are read as metrics and not verified");
        return block(members);
    }

    fs::path folder_;
    std::vector<fs::path> files_;
    bool is_cpp_;
    ApplicationHabits habits_;
    std::string build_, executable_, level_;
    Lines advice_;
};

} // namespace

bool is_application(const fs::path& path) {
    std::error_code error;
    if (is_translation_unit(path)) {
        // Some keep their kernels in .c files.
        const std::string text = read_file(path, largest_project_file);
        return !RE2::PartialMatch(text, RE2(R"((?m)^\s*(__)?kernel\s)", RE2::Latin1));
    }
    return fs::is_directory(path, error) || is_build_file(path);
}

fs::path application_file(const fs::path& path) {
    if (fs::is_directory(path)) {
        return (path / "program.json").lexically_normal();
    }
    return is_build_file(path) ? path.parent_path() / "program.json" : fs::path(path).replace_extension(".json");
}

Draft draft_application(const fs::path& path) {
    const fs::path folder = fs::weakly_canonical(fs::absolute(application_file(path)).parent_path());
    if (!fs::is_directory(path) && is_translation_unit(path)) {
        return ApplicationDrafter(folder, {path.filename()}).write(path.stem().string(), "");
    }
    const std::vector<fs::path> files = project_files(folder);
    const auto build_file = std::ranges::find_if(files, [&](const fs::path& file) {
        return fs::is_directory(path) ? is_build_file(file) && !file.has_parent_path() : file == path.filename();
    });
    if (build_file == files.end() && (!fs::is_directory(path) || std::ranges::none_of(files, is_translation_unit))) {
        throw InputError("{}: found no Makefile, CMakeLists.txt, or C or C++ source; name one, or a kernel's .cl file",
                         path.string());
    }
    return ApplicationDrafter(folder, files)
        .write(folder.filename().string(), build_file == files.end() ? fs::path() : *build_file);
}

} // namespace paretune::program
