#include "support/hash.hpp"

#include "support/error.hpp"

#include <sodium.h>

#include <array>

namespace paretune {
namespace {

using Digest = std::array<unsigned char, 16>;

void start_sodium() {
    static const bool started = sodium_init() >= 0;
    if (!started) {
        throw RunError("libsodium failed to start");
    }
}

std::string to_hex(const Digest& digest) {
    std::array<char, 2 * sizeof(Digest) + 1> digits{};
    return sodium_bin2hex(digits.data(), digits.size(), digest.data(), digest.size());
}

} // namespace

std::string content_hash(std::string_view bytes) {
    start_sodium();
    Digest digest{};
    crypto_generichash(digest.data(), digest.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                       nullptr, 0);
    return to_hex(digest);
}

std::string unique_id() {
    start_sodium();
    Digest digest{};
    randombytes_buf(digest.data(), digest.size());
    return to_hex(digest);
}

} // namespace paretune
