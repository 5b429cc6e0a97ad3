#include "repo/sync/identity.hpp"

#include "repo/store.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include <cstring>

namespace paretune::sync {
namespace {

namespace fs = std::filesystem;

template <std::size_t Size>
std::optional<std::array<unsigned char, Size>> from_hex(std::string_view digits) {
    std::array<unsigned char, Size> bytes{};
    std::size_t count = 0;
    const int status = sodium_hex2bin(bytes.data(), Size, digits.data(), digits.size(), " \t\r\n", &count, nullptr);
    return sodium_init() >= 0 && status == 0 && count == Size ? std::optional(bytes) : std::nullopt;
}

template <std::size_t Size>
std::string to_hex(const std::array<unsigned char, Size>& bytes) {
    std::array<char, 2 * Size + 1> digits{};
    return sodium_bin2hex(digits.data(), digits.size(), bytes.data(), Size);
}

const unsigned char* bytes_of(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

bool reaches_disk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const bool is_written = fsync(descriptor) == 0;
    close(descriptor);
    return is_written;
}

/// The file appears whole or not at all, and of two processes that race, one key serves both.
void make_key(const fs::path& file) {
    fs::create_directories(file.parent_path());
    const ScratchFolder private_folder(file.parent_path());
    const fs::path draft = private_folder.path() / "key";
    write_file(draft, unique_id() + unique_id() + "\n");
    fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
    if (!reaches_disk(draft) || (link(draft.c_str(), file.c_str()) != 0 && errno != EEXIST) ||
        !reaches_disk(file.parent_path())) {
        throw RunError("{}: cannot make the contributor's key: {}", file.string(), std::strerror(errno));
    }
}

} // namespace

Identity::Identity(std::string_view seed) {
    const auto bytes = from_hex<crypto_sign_SEEDBYTES>(seed);
    if (!bytes) {
        throw InputError("a key is 64 hexadecimal digits");
    }
    std::array<unsigned char, crypto_sign_PUBLICKEYBYTES> public_key{};
    crypto_sign_seed_keypair(public_key.data(), secret_.data(), bytes->data());
    contributor_ = to_hex(public_key);
}

std::optional<Identity> Identity::load(const fs::path& file) {
    if (!fs::exists(file)) {
        return std::nullopt;
    }
    if ((fs::status(file).permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none) {
        throw InputError("{0}: other users have access to this key; run `chmod 600 {0}`", file.string());
    }
    try {
        return Identity(read_file(file, 1024));
    } catch (const InputError& error) {
        throw InputError("{}: {}; restore it from a copy, or delete it to become a new contributor", file.string(),
                         error.what());
    }
}

Identity Identity::load_or_make(const fs::path& file) {
    if (!fs::exists(file)) {
        make_key(file);
    }
    return load(file).value();
}

std::string Identity::signature_of(std::string_view text) const {
    std::array<unsigned char, crypto_sign_BYTES> signature{};
    crypto_sign_detached(signature.data(), nullptr, bytes_of(text), text.size(), secret_.data());
    return to_hex(signature);
}

fs::path default_key_file() {
    return repo::default_store_file().replace_filename("contributor.key");
}

bool is_signed(std::string_view text, std::string_view contributor, std::string_view signature) {
    const auto key = from_hex<crypto_sign_PUBLICKEYBYTES>(contributor);
    const auto bytes = from_hex<crypto_sign_BYTES>(signature);
    return key && bytes && crypto_sign_verify_detached(bytes->data(), bytes_of(text), text.size(), key->data()) == 0;
}

} // namespace paretune::sync
