#include "tuner/cli/init.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "tuner/program/draft.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace paretune::cli {
namespace {

namespace fs = std::filesystem;

fs::path output_file(const InitOptions& options) {
    if (options.output.empty()) {
        return fs::path(options.source).replace_extension(".json");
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

} // namespace

void init(const InitOptions& options) {
    const fs::path file = output_file(options);
    const program::Draft draft = program::draft_program(options.source, options.kernel, file.parent_path());
    claim(file);
    write_file(file, draft.text);
    if (options.json) {
        fmt::print("{}\n", dump({{"file", file.string()}, {"kernel", draft.kernel}, {"advice", draft.advice}}));
        return;
    }
    fmt::print("Wrote {} for the kernel {}. Review these guesses:\n", file.string(), draft.kernel);
    for (const std::string& advice : draft.advice) {
        fmt::print("  {}\n", advice);
    }
    fmt::print("Then give that file to \"paretune check\" and \"paretune tune\".\n");
}

} // namespace paretune::cli
