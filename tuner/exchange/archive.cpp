#include "tuner/exchange/archive.hpp"

#include "support/error.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <clocale>

namespace paretune::exchange {
namespace {

constexpr std::size_t most_entries = 1'000'000;
constexpr std::uint64_t most_bytes = std::uint64_t{4} << 30;

/// libarchive converts names to the thread's locale, and the C locale has no accents.
class Utf8Names {
public:
    Utf8Names() = default;
    Utf8Names(const Utf8Names&) = delete;
    Utf8Names& operator=(const Utf8Names&) = delete;
    ~Utf8Names() { uselocale(before_); }

private:
    static locale_t utf8() {
        static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t before_ = uselocale(utf8());
};

const char* problem_of(archive* handle) {
    const char* problem = archive_error_string(handle);
    return problem == nullptr ? "it is damaged" : problem;
}

} // namespace

ArchiveReader::ArchiveReader(std::filesystem::path file)
    : file_(std::move(file)), archive_(archive_read_new(), archive_read_free) {
    // Some of its other filters would start programs.
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_xz,
                               archive_read_support_format_tar, archive_read_support_format_zip}) {
        support(archive_.get());
    }
    if (archive_read_open_filename(archive_.get(), file_.c_str(), 1 << 16) != ARCHIVE_OK) {
        fail();
    }
}

void ArchiveReader::fail() const {
    throw InputError("{}: cannot read it as an archive: {}; copy it again", file_.string(), problem_of(archive_.get()));
}

std::optional<ArchiveReader::Entry> ArchiveReader::next() {
    const Utf8Names names;
    archive_entry* entry = nullptr;
    do {
        const int status = archive_read_next_header(archive_.get(), &entry);
        if (status == ARCHIVE_EOF) {
            return std::nullopt;
        }
        if (status != ARCHIVE_OK || archive_entry_pathname(entry) == nullptr) {
            fail();
        }
        if (++entries_ > most_entries) {
            throw InputError("{}: it holds more than {} files; split it", file_.string(), most_entries);
        }
    } while (archive_entry_filetype(entry) == AE_IFDIR);
    name_ = archive_entry_pathname(entry);
    return Entry{name_, archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr,
                 (archive_entry_perm(entry) & 0100) != 0};
}

std::size_t ArchiveReader::read(std::span<char> buffer) {
    const la_ssize_t size = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (size < 0) {
        fail();
    }
    bytes_ += size;
    if (bytes_ > most_bytes) {
        throw InputError("{}: it unpacks to more than {} GiB; split it", file_.string(), most_bytes >> 30);
    }
    return size;
}

std::string ArchiveReader::read_rest(std::size_t limit) {
    std::string content;
    std::array<char, 1 << 14> buffer{};
    while (const std::size_t size = read(buffer)) {
        if (content.append(buffer.data(), size).size() > limit) {
            throw InputError("{}: {} is over the limit of {} MiB for a file in it", file_.string(), name_, limit >> 20);
        }
    }
    return content;
}

std::string zip(std::span<const ArchivedFile> files) {
    const Utf8Names names;
    std::string bytes;
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    const auto check = [&](la_ssize_t status) {
        if (status < 0) {
            throw RunError("cannot make the zip file: {}", problem_of(writer.get()));
        }
    };
    const auto append = [](archive* /*writer*/, void* out, const void* data, std::size_t size) {
        static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
        return static_cast<la_ssize_t>(size);
    };
    check(archive_write_set_format_zip(writer.get()));
    check(archive_write_set_bytes_in_last_block(writer.get(), 1));
    check(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
    for (const ArchivedFile& file : files) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), file.name.c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | (file.is_executable ? 0755 : 0644));
        archive_entry_set_size(entry.get(), std::ssize(file.content));
        check(archive_write_header(writer.get(), entry.get()));
        check(archive_write_data(writer.get(), file.content.data(), file.content.size()));
    }
    check(archive_write_close(writer.get()));
    return bytes;
}

} // namespace paretune::exchange
