#include "tests/harness/fixtures.hpp"

#include <cstdlib>

namespace paretune::testing {

namespace fs = std::filesystem;

fs::path source_folder() {
    return PARETUNE_SOURCE;
}

fs::path shared_data() {
    const char* folder = std::getenv("PARETUNE_TEST_DATA");
    return folder == nullptr || *folder == '\0' ? fs::path() : fs::absolute(folder);
}

fs::path Folder::write(const fs::path& name, std::string_view content) const {
    fs::path file = path() / name;
    fs::create_directories(file.parent_path());
    write_file(file, content);
    return file;
}

} // namespace paretune::testing
