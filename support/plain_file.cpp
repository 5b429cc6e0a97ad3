#include "support/plain_file.hpp"

#include "support/error.hpp"

namespace paretune {

void refuse_endless(const std::filesystem::path& path) {
    if (std::error_code error; is_other(path, error)) {
        throw InputError("{}: it is a pipe or a device; name a plain file", path.string());
    }
}

} // namespace paretune
