#include "tuner/report/page.hpp"

#include "repo/web/assets.hpp"

#include <fmt/format.h>
#include <sodium.h>

#include <array>

namespace paretune::report {
namespace {

/// Without a "<", text can neither end its element nor start another.
std::string escaped(std::string_view text, std::string_view less_than, std::string_view ampersand) {
    std::string safe;
    safe.reserve(text.size());
    for (const char character : text) {
        if (character == '<' || character == '&') {
            safe += character == '<' ? less_than : ampersand;
        } else {
            safe += character;
        }
    }
    return safe;
}

/// As a Content-Security-Policy names it.
std::string hash_source(std::string_view text) {
    std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
    crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(text.data()), text.size());
    std::array<char, 2 * hash.size()> base64{};
    return std::string("sha256-") +
           sodium_bin2base64(base64.data(), base64.size(), hash.data(), hash.size(), sodium_base64_VARIANT_ORIGINAL);
}

} // namespace

std::string self_contained_page(std::string_view title, std::string_view show, std::string_view data) {
    namespace assets = web::assets;
    const std::string script = fmt::format("{}{}{}(JSON.parse(document.getElementById(\"data\").textContent));\n",
                                           assets::common_script, assets::report_script, show);
    return fmt::format(fmt::runtime(assets::report_page), fmt::arg("title", escaped(title, "&lt;", "&amp;")),
                       fmt::arg("style", assets::style), fmt::arg("style_hash", hash_source(assets::style)),
                       fmt::arg("data", escaped(data, "\\u003c", "&")), fmt::arg("script", script),
                       fmt::arg("script_hash", hash_source(script)));
}

} // namespace paretune::report
