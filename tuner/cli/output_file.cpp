#include "tuner/cli/output_file.hpp"

#include "support/error.hpp"

#include <fstream>

namespace paretune::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& file) {
    std::error_code error;
    const fs::path path = fs::weakly_canonical(fs::current_path() / file, error);
    return error ? file : path;
}

bool is_database(const fs::path& file) {
    std::error_code error;
    std::string start(15, '\0');
    return fs::is_regular_file(file, error) && std::ifstream(file).read(start.data(), std::ssize(start)) &&
           start == "SQLite format 3";
}

} // namespace

void check_output(const fs::path& file, const Options& options) {
    const fs::path path = resolved(file);
    const std::string store = resolved(options.store_file()).string();
    if (is_database(path) || path == store || path == store + "-wal" || path == store + "-shm") {
        throw InputError("-o {}: that is a store; name another file", file.string());
    }
    if (path == resolved(options.program) || path == resolved(fs::path(options.program) / "program.json")) {
        throw InputError("-o {}: that is the file being read; name another", file.string());
    }
    std::error_code error;
    if (fs::is_directory(path, error)) {
        throw InputError("-o {}: that is a folder; name a file in it", file.string());
    }
    if (!fs::is_directory(path.parent_path(), error)) {
        throw InputError("-o {}: there is no folder {}; make it first", file.string(), file.parent_path().string());
    }
}

} // namespace paretune::cli
