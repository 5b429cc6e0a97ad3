#include "repo/sync/privacy.hpp"

#include "repo/sync/messages.hpp"
#include "support/files.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

namespace paretune::sync {
namespace {

constexpr auto absent = std::string_view::npos;

/// As the name of a user or host these tell nobody apart, and they are common in drivers' and programs' own words.
constexpr std::string_view common_names =
    " admin alpine amd apple arch arm build centos clang cpu cuda debian default dev device fedora gcc gpu host intel "
    "linux llvm local localhost main mesa node none nvidia opencl pocl rocm root server suse test ubuntu user work ";

bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

std::string lower_case(std::string text) {
    std::ranges::transform(text, text.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c; });
    return text;
}

/// As in "N/2": no word in lower case, and a number after each slash.
bool is_division(std::string_view text) {
    for (std::size_t n = 0; n < text.size(); ++n) {
        const char next = n + 1 < text.size() ? text[n + 1] : '\0';
        if ((is_lower(text[n]) && is_lower(next)) || (text[n] == '/' && (n == 0 || (!is_digit(next) && next != ' ')))) {
            return false;
        }
    }
    return true;
}

/// As in "cc (/opt/x)", "-I/x" or "https://x", but not in "linux/amd64" or "GB/s".
bool has_rooted_path(std::string_view text) {
    for (std::size_t slash = text.find('/'); slash != absent; slash = text.find('/', slash + 1)) {
        const bool starts_word = slash == 0 || std::string_view(" ([=,:;'\"~.").find(text[slash - 1]) != absent ||
                                 (slash >= 2 && text[slash - 2] == '-');
        if (starts_word && slash + 1 < text.size() && text[slash + 1] != ' ') {
            return true;
        }
    }
    return false;
}

/// As in "me@there", but not in "CPU @ 2.2GHz" or "CPU@2.2GHz".
bool has_address(std::string_view text) {
    const std::size_t at = text.find('@');
    return at != absent && at > 0 && at + 1 < text.size() && text[at - 1] != ' ' && is_lower(text[at + 1]);
}

/// A short name counts only as a word of its own, or "tim" would be found in "time".
bool mentions(std::string_view text, std::string_view name, bool underscores_join) {
    const auto is_edge = [&](std::size_t n) {
        return n >= text.size() || !(is_lower(text[n]) || is_digit(text[n]) || (underscores_join && text[n] == '_'));
    };
    for (std::size_t at = text.find(name); at != absent; at = text.find(name, at + 1)) {
        if (name.size() >= 5 || (is_edge(at - 1) && is_edge(at + name.size()))) {
            return true;
        }
    }
    return false;
}

} // namespace

Privacy::Privacy(const std::vector<std::string>& names, std::vector<std::string> allowed)
    : allowed_(std::move(allowed)) {
    for (const std::string& given : names) {
        const std::string name = lower_case(given);
        if (name.size() >= 3 && common_names.find(" " + name + " ") == absent) {
            names_.push_back(name);
        }
    }
    // Clang's own releases give this in their version.
    allowed_.emplace_back("https://github.com/llvm/llvm-project");
    std::erase(allowed_, "");
}

void Privacy::check(std::string_view place, const std::string& text, Kind kind) const {
    std::string rest = text;
    for (const std::string& harmless : allowed_) {
        for (std::size_t at = rest.find(harmless); at != absent; at = rest.find(harmless, at + 1)) {
            rest.replace(at, harmless.size(), "#");
        }
    }
    const bool is_path = rest.find('\\') != absent ||
                         (kind == Kind::value ? rest.find('/') != absent && !is_division(rest) : has_rooted_path(rest));
    rest = lower_case(std::move(rest));
    const auto is_mentioned = [&](const std::string& name) { return mentions(rest, name, kind == Kind::identifier); };
    // Hosts are named after their hardware, and not the reverse.
    if (is_path || has_address(rest) || (kind != Kind::hardware && std::ranges::any_of(names_, is_mentioned))) {
        throw Refusal(status::forbidden,
                      fmt::format("{} \"{}\" may name a {}; if it is harmless, push with --allow TEXT", place, text,
                                  is_path ? "path" : "user or host"));
    }
}

void Privacy::check(const Bindings& bindings) const {
    for (const auto& [name, value] : bindings) {
        check("the name", name, Kind::identifier);
        if (const auto* text = std::get_if<std::string>(&value)) {
            check("the value", *text, Kind::value);
        }
    }
}

void Privacy::check(const repo::Context& context) const {
    const repo::Platform& platform = context.platform;
    check("the program's name", context.program, Kind::value);
    check("the driver", platform.driver, Kind::description);
    for (const std::string* text : {&platform.kind, &platform.vendor, &platform.device, &platform.reported_name}) {
        check("the device", *text, Kind::hardware);
    }
    check(context.sizes);
}

void Privacy::check(const repo::Result& result) const {
    check(result.config);
    for (const auto& [name, value] : result.metrics) {
        check("the metric", name, Kind::identifier);
    }
}

std::vector<std::string> own_names() {
    std::vector<std::string> names;
    if (const passwd* account = getpwuid(getuid())) {
        names.emplace_back(account->pw_name);
    }
    for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"}) {
        if (const char* name = std::getenv(variable)) {
            names.emplace_back(name);
        }
    }
    utsname system{};
    uname(&system);
    for (const char* given : {system.nodename, std::getenv("HOSTNAME")}) {
        const std::string host = given == nullptr ? "" : given;
        names.insert(names.end(), {host, host.substr(0, host.find('.'))});
    }
    return names;
}

std::string public_label(const std::string& dataset) {
    std::error_code unknown;
    const bool is_bundled =
        dataset.find('/') == absent && exists(share_folder() / "datasets" / (dataset + ".json"), unknown);
    return is_bundled ? dataset : "";
}

} // namespace paretune::sync
