#include "tuner/program/digest.hpp"

#include "support/error.hpp"
#include "support/hash.hpp"

#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <set>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 1'000'000;

std::string hash_of_file(const fs::path& file) {
    if (stamp_of(file).empty()) {
        throw InputError("{}: it is neither a plain file nor a folder; save the data in one", file.string());
    }
    std::ifstream stream(file, std::ios::binary);
    std::string block(std::min<std::uintmax_t>(digest_block, file_size(file) + 1), '\0');
    std::string digest;
    while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
        digest = extend_digest(digest, std::string_view(block).substr(0, stream.gcount()));
    }
    if (!stream.eof()) {
        throw InputError("{}: cannot read it: {}", file.string(), std::strerror(errno));
    }
    return digest.empty() ? content_hash("") : digest;
}

std::string hash_of_folder(const fs::path& folder) {
    std::set<fs::path> files;
    std::set<fs::path> entered{canonical(folder)};
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
         entry != end(entry); ++entry) {
        std::error_code dangling;
        if (entry->path().filename().string().starts_with('.') ||
            (entry->is_directory(dangling) && !entered.insert(canonical(entry->path())).second)) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file(dangling)) {
            files.insert(entry->path());
        }
        if (files.size() + entered.size() > most_entries) {
            throw InputError("{}: it holds more than {} files; name a smaller folder", folder.string(), most_entries);
        }
    }
    std::string listing = "folder";
    for (const fs::path& file : files) {
        listing += '\0' + file.lexically_relative(folder).string() + '\0' + hash_of_file(file);
    }
    return content_hash(listing);
}

} // namespace

std::string extend_digest(std::string digest, std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += digest_block) {
        const std::string next = content_hash(bytes.substr(at, digest_block));
        digest = digest.empty() ? next : content_hash(digest.append(next));
    }
    return digest;
}

std::string hash_of_path(const fs::path& path) {
    try {
        return is_directory(path) ? hash_of_folder(path) : hash_of_file(path);
    } catch (const fs::filesystem_error& error) {
        throw InputError("{}: cannot read all of it: {}", path.string(), error.code().message());
    }
}

std::string stamp_of(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return "";
    }
    return fmt::format("{}@{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool is_dated_as_product(const fs::path& file) {
    return stamp_of(file).ends_with(fmt::format("@{}.0", product_date));
}

fs::path real_path(const fs::path& path) {
    std::error_code error;
    const fs::path whole = absolute(path.empty() ? "." : path, error);
    const fs::path real = is_directory(whole, error) ? canonical(whole, error)
                                                     : weakly_canonical(whole.parent_path(), error) / whole.filename();
    return error ? whole : real;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    const std::string& outer = folder.native();
    return !outer.empty() && path.native().starts_with(outer) &&
           (path.native().size() == outer.size() || outer.ends_with('/') || path.native()[outer.size()] == '/');
}

} // namespace paretune::program
