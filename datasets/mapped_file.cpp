#include "datasets/mapped_file.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace paretune::datasets {

MappedFile::MappedFile(const std::filesystem::path& path) {
    // Opening a pipe would otherwise wait for a writer.
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        throw InputError("{}: {}", path.string(), std::strerror(errno));
    }
    const std::unique_ptr<const int, void (*)(const int*)> guard(&descriptor, [](const int* own) { close(*own); });
    map(descriptor, path);
}

MappedFile::MappedFile(int descriptor, const std::filesystem::path& path) {
    map(descriptor, path);
}

void MappedFile::map(int descriptor, const std::filesystem::path& path) {
    struct stat status{};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        throw InputError("{}: it is not a plain file", path.string());
    }
    size_ = status.st_size;
    if (size_ == 0) {
        return;
    }
    void* const start = mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED) {
        throw RunError("{}: cannot map it: {}", path.string(), std::strerror(errno));
    }
    start_ = {static_cast<char*>(start), [size = size_](char* own) { munmap(own, size); }};
}

void MappedFile::load() const {
    madvise(start_.get(), size_, MADV_POPULATE_READ);
}

void MappedFile::forget(std::string_view part) const {
    // Linux maps the neighbours of a page that is touched, in aligned blocks of up to this size.
    constexpr std::size_t block = 2 << 20;
    const std::size_t offset = part.data() - start_.get();
    const std::size_t begin = offset / block * block;
    const std::size_t end = std::min(size_, (offset + part.size() + block - 1) / block * block);
    madvise(start_.get() + begin, end - begin, MADV_DONTNEED);
}

Spool::Spool() : folder_(scratch_parent()) {
    std::string name = folder_ / "paretune-XXXXXX";
    const int descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) {
        fail();
    }
    unlink(name.c_str());
    file_.reset(fdopen(descriptor, "w+"));
    if (!file_) {
        fail();
    }
}

void Spool::append(const void* data, std::size_t bytes) {
    if (std::fwrite(data, 1, bytes, file_.get()) != bytes) {
        fail();
    }
}

MappedFile Spool::finish() {
    if (std::fflush(file_.get()) != 0) {
        fail();
    }
    return {fileno(file_.get()), folder_};
}

void Spool::fail() const {
    throw RunError("{}: cannot write a temporary file: {}; set TMPDIR to a folder with room", folder_.string(),
                   std::strerror(errno));
}

} // namespace paretune::datasets
