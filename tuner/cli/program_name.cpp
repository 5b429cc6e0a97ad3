#include "tuner/cli/program_name.hpp"

#include "support/error.hpp"
#include "tuner/program/program.hpp"

#include <filesystem>

namespace paretune::cli {

std::string program_name(const std::string& word) {
    if (word.empty()) {
        throw InputError("a program's name is empty; leave it out to mean all programs");
    }
    std::error_code unknown;
    const std::filesystem::path path(word);
    const bool is_file = (path.extension() == ".json" && is_regular_file(path, unknown)) ||
                         exists(path / "program.json", unknown) || word.find('/') != std::string::npos;
    return is_file ? program::load(word).name : word;
}

} // namespace paretune::cli
