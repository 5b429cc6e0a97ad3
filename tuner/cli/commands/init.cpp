#include "tuner/cli/commands/init.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/program/draft.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace paretune::cli {
namespace {

namespace fs = std::filesystem;

fs::path output_file(const InitOptions& options, const fs::path& usual) {
    if (options.output.empty()) {
        return usual;
    }
    std::error_code error;
    return fs::is_directory(options.output, error) ? fs::path(options.output) / "program.json"
                                                   : fs::path(options.output);
}

/// Creating it exclusively also refuses a link, and a file that appears meanwhile.
void claim(const fs::path& file) {
    std::FILE* const created = std::fopen(file.c_str(), "wx");
    if (created == nullptr) {
        throw InputError("{}: {}; choose another file with -o", file.string(),
                         errno == EEXIST ? "it exists already, and init never overwrites" : std::strerror(errno));
    }
    std::fclose(created);
}

std::pair<fs::path, program::Draft> file_and_draft(const InitOptions& options) {
    if (!options.kernel.empty() || !program::is_application(options.source)) {
        const fs::path file = output_file(options, fs::path(options.source).replace_extension(".json"));
        return {file, program::draft_program(options.source, options.kernel, file.parent_path())};
    }
    const fs::path usual = program::application_file(options.source);
    const fs::path file = output_file(options, usual);
    program::Draft draft = program::draft_application(options.source);
    std::error_code error;
    if (!fs::equivalent(fs::absolute(file).parent_path(), fs::absolute(usual).parent_path(), error)) {
        throw InputError("-o {}: commands start in the program file's folder; name a file beside {}", options.output,
                         usual.string());
    }
    return {file, std::move(draft)};
}

} // namespace

void init(const InitOptions& options) {
    const auto [file, draft] = file_and_draft(options);
    claim(file);
    try {
        write_file(file, draft.text);
    } catch (const RunError&) {
        fs::remove(file);
        throw;
    }
    if (options.json) {
        fmt::print("{}\n", dump({{"file", file.string()}, {"kernel", draft.kernel}, {"advice", draft.advice}}));
        return;
    }
    fmt::print("Wrote {}{}. Review these guesses:\n", file.string(),
               draft.kernel.empty() ? "" : " for the kernel " + draft.kernel);
    for (const std::string& advice : draft.advice) {
        fmt::print("  {}\n", advice);
    }
    fmt::print("\nNext: {}{}\n", command_text("tune", {.program = file.string()}),
               draft.kernel.empty() ? " --time 5m" : "");
}

} // namespace paretune::cli
