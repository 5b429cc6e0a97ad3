#include "tuner/sensors/sysfs.hpp"

#include "support/error.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

namespace paretune::sensors {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(const fs::path& file, const char* verb, char mode, int error) {
    if (error == EACCES || error == EPERM) {
        throw RunError("{0}: no permission to {1} it; run as root, or have root run `chmod a+{2} {0}`", file.string(),
                       verb, mode);
    }
    throw RunError("{}: cannot {} it: {}", file.string(), verb, error == 0 ? "no number there" : std::strerror(error));
}

} // namespace

fs::path sysfs(const fs::path& relative) {
    const char* root = std::getenv("PARETUNE_SYSFS");
    return fs::absolute(root == nullptr || *root == '\0' ? "/sys" : root) / relative;
}

fs::path pci_folder(const std::string& address) {
    return sysfs("bus/pci/devices") / address;
}

std::vector<fs::path> entries(const fs::path& folder, std::string_view prefix) {
    std::vector<fs::path> found;
    std::error_code unlisted;
    for (const fs::path& entry : fs::directory_iterator(folder, unlisted)) {
        if (entry.filename().string().starts_with(prefix)) {
            found.push_back(entry);
        }
    }
    std::ranges::sort(found);
    return found;
}

std::optional<std::string> read_line(const fs::path& file) {
    std::ifstream stream(file);
    std::string line;
    return std::getline(stream, line) ? std::optional(line) : std::nullopt;
}

std::vector<double> read_numbers(const fs::path& file) {
    std::istringstream line(read_line(file).value_or(""));
    return {std::istream_iterator<double>(line), {}};
}

double read_number(const fs::path& file) {
    errno = 0;
    const std::vector<double> numbers = read_numbers(file);
    if (numbers.empty()) {
        fail(file, "read", 'r', errno);
    }
    return numbers[0];
}

void write_number(const fs::path& file, long long value) {
    const std::string text = fmt::format("{}\n", value);
    const int descriptor = open(file.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (descriptor < 0) {
        fail(file, "write", 'w', errno);
    }
    const int error = write(descriptor, text.data(), text.size()) < 0 ? errno : 0;
    close(descriptor);
    if (error != 0) {
        fail(file, "write", 'w', error);
    }
}

} // namespace paretune::sensors
