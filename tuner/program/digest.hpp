#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace paretune::program {

/// Long data is hashed in blocks of this size, so that it need not be held whole.
constexpr std::size_t digest_block = 1 << 20;

/// Continues `digest`, which is empty or covers whole blocks, over `bytes`.
std::string extend_digest(std::string digest, std::string_view bytes);

/// Of a file's content, or of the names and contents of a folder's files that are not hidden. Throws InputError.
std::string hash_of_path(const std::filesystem::path& path);

/// Differs once the file has been written again; empty if it is not a plain file.
std::string stamp_of(const std::filesystem::path& file);

/// What builds make in the user's tree is given this date, in January 1970. It is odd, so that no other tool sets it.
constexpr std::time_t product_date = 97'531;

bool is_dated_as_product(const std::filesystem::path& file);

/// Absolute, with links resolved in the folders but not in a file's own name, since that link may be pointed elsewhere.
std::filesystem::path real_path(const std::filesystem::path& path);

/// Whether `path` is `folder` or lies below it, going by their spelling.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

} // namespace paretune::program
