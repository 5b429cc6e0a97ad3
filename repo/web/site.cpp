#include "repo/web/site.hpp"

#include "repo/rows.hpp"
#include "repo/web/assets.hpp"
#include "repo/web/json_text.hpp"
#include "repo/web/overview.hpp"
#include "repo/web/request.hpp"
#include "repo/web/results.hpp"
#include "support/hash.hpp"

namespace paretune::web {
namespace {

constexpr std::string_view policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                                    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The page names its script and style by their hash, so a browser keeps them until an upgrade changes them. Every
/// link is relative, so a proxy may add a prefix.
std::map<std::string_view, Page> make_files() {
    const std::string script = fmt::format("{}{}showSite();\n", assets::common_script, assets::site_script);
    const std::string version = content_hash(script + std::string(assets::style)).substr(0, 12);
    const std::pair<std::string, std::string> kept{"Cache-Control", "public, max-age=31536000, immutable"};
    return {{"/",
             {.content_type = "text/html; charset=utf-8",
              .body = fmt::format(fmt::runtime(assets::site_page), fmt::arg("version", version))}},
            {"/assets/site.js", {.content_type = "text/javascript; charset=utf-8", .headers = {kept}, .body = script}},
            {"/assets/style.css",
             {.content_type = "text/css; charset=utf-8", .headers = {kept}, .body = std::string(assets::style)}}};
}

std::optional<Page> answer(const repo::Store& store, std::string_view path, const Parameters& parameters) {
    static const std::map<std::string_view, Page> files = make_files();
    static const std::map<std::string_view, Page (*)(const repo::Store&, const Parameters&)> endpoints{
        {"/api/v1/programs", programs},         {"/api/v1/program", program}, {"/api/v1/leaderboard", leaderboard},
        {"/api/v1/results", results},           {"/api/v1/result", result},   {"/api/v1/results.csv", csv_download},
        {"/api/v1/results.json", json_download}};
    if (const auto file = files.find(path); file != files.end()) {
        return file->second;
    }
    const auto endpoint = endpoints.find(path);
    if (endpoint == endpoints.end()) {
        return std::nullopt;
    }
    Page page;
    try {
        for (const auto& [name, value] : parameters) {
            if (value.find('\0') != std::string::npos) {
                throw Refusal(bad_request, name + ": a value cannot hold a NUL character");
            }
        }
        repo::naming_failures(store.file(), repo::read_remedy, [&] {
            // All of an answer's queries see one state of the store.
            const SQLite::Transaction snapshot(store.database());
            page = endpoint->second(store, parameters);
        });
    } catch (const Refusal& refusal) {
        page = json_page(json_object({{"error", json_of(std::string_view(refusal.what()))}}));
        page.status = refusal.status();
    }
    return page;
}

} // namespace

std::optional<Page> respond(const repo::Store& store, std::string_view path, const Parameters& parameters) {
    std::optional<Page> page = answer(store, path, parameters);
    if (page) {
        if (!path.starts_with("/assets/")) {
            page->headers.emplace_back("Cache-Control", "no-cache");
        }
        page->headers.emplace_back("Content-Security-Policy", policy);
        page->headers.emplace_back("X-Content-Type-Options", "nosniff");
        page->headers.emplace_back("Referrer-Policy", "no-referrer");
    }
    return page;
}

} // namespace paretune::web
