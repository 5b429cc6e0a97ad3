#include "tuner/report/privacy.hpp"

#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace paretune::report {
namespace {

namespace fs = std::filesystem;

void replace_all(std::string& text, std::string_view old_text, std::string_view new_text, const auto& applies) {
    for (std::size_t at = text.find(old_text); at != std::string::npos; at = text.find(old_text, at + 1)) {
        if (applies(at, at + old_text.size())) {
            text.replace(at, old_text.size(), new_text);
            at += new_text.size() - 1;
        }
    }
}

} // namespace

Censor::Censor(const fs::path& program_file) : folders_{fs::current_path().string()} {
    if (!program_file.empty()) {
        folders_.push_back(fs::absolute(program_file).lexically_normal().parent_path().string());
    }
    for (const char* variable : {"HOME", "TMPDIR"}) {
        if (const char* folder = std::getenv(variable)) {
            folders_.emplace_back(folder);
        }
    }
    std::erase_if(folders_, [](const std::string& folder) { return folder.size() < 2 || folder.front() != '/'; });
    std::ranges::sort(folders_, std::greater(), &std::string::size);

    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    const std::string host_name = host.data();
    const passwd* account = getpwuid(geteuid());
    const char* user = std::getenv("USER");
    names_ = {{host_name, "HOST"},
              {host_name.substr(0, host_name.find('.')), "HOST"},
              {account == nullptr ? "" : account->pw_name, "USER"},
              {user == nullptr ? "" : user, "USER"}};
    std::erase_if(names_, [](const auto& name) { return name.first.empty(); });
}

std::string Censor::text(std::string text) const {
    const auto is_in_word = [&](std::size_t at) {
        return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    for (const std::string& folder : folders_) {
        replace_all(text, folder, "/...", [&](std::size_t, std::size_t end) { return !is_in_word(end); });
    }
    // A path starts a word, or follows an option such as -I.
    static const RE2 folders(R"((^|[\s'"`=:,(\[<\x98]|-[A-Za-z]+)(?:~|\.\.?)?(?:/+[^\s/'"`]+)+/+)", RE2::Latin1);
    RE2::GlobalReplace(&text, folders, R"(\1)");
    for (const auto& [name, stand_in] : names_) {
        replace_all(text, name, stand_in,
                    [&](std::size_t start, std::size_t end) { return !is_in_word(start - 1) && !is_in_word(end); });
    }
    return text;
}

std::string Censor::reason(const repo::Result& failure) const {
    constexpr std::size_t longest = 300;
    const std::string_view whole = failure.reason;
    const std::size_t printed = failure.status == repo::Status::crashed ? whole.find(": ") : whole.size();
    return text(std::string(whole.substr(0, std::min(printed, whole.find('\n'))))).substr(0, longest);
}

std::string public_path(const fs::path& file) {
    const fs::path relative = fs::weakly_canonical(file).lexically_relative(fs::current_path());
    return (relative.empty() || *relative.begin() == ".." ? file.filename() : relative).string();
}

} // namespace paretune::report
