#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace paretune::sync {

/// A contributor's Ed25519 key pair. Keys and signatures are written in hex.
class Identity {
public:
    /// `seed` is the 64 digits that the key file holds. Throws InputError.
    explicit Identity(std::string_view seed);

    /// Nothing if there is no such file. Throws InputError if it is damaged, or others may read it.
    static std::optional<Identity> load(const std::filesystem::path& file);
    static Identity load_or_make(const std::filesystem::path& file);

    const std::string& contributor() const { return contributor_; }

    /// Sets the contributor and the signature of any of the messages that carry one.
    void sign(auto& message) const {
        message.contributor = contributor_;
        message.signature = signature_of(signed_text(message));
    }

private:
    std::string signature_of(std::string_view text) const;

    std::array<unsigned char, 64> secret_{};
    std::string contributor_;
};

/// Beside the default store, whichever store is in use.
std::filesystem::path default_key_file();

bool is_signed(std::string_view text, std::string_view contributor, std::string_view signature);

} // namespace paretune::sync
