#include "tuner/program/sources.hpp"

#include "tuner/program/c_tokens.hpp"
#include "tuner/program/document.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_bundle = 16 << 20;
constexpr std::size_t deepest_inclusion = 100;
constexpr std::size_t most_inclusions = 10'000;

/// The macro of an `#ifndef X`, `#define X` and `#endif` around the whole file, or "".
std::string_view include_guard(std::span<const Token> tokens, std::span<const Directive> all) {
    if (all.size() < 3 || all[0].tokens.data() != tokens.data() || &all.back().tokens.back() != &tokens.back() ||
        all[1].name() != "define") {
        return "";
    }
    std::string condition;
    for (const Token& token : all[0].tokens) {
        condition += token.text == "(" || token.text == ")" ? "" : token.text;
    }
    const std::string guard(all[1].word(2));
    const auto leaves_guard = [](const Directive& directive) { return directive.depth == 0; };
    const bool is_guard = (condition == "#ifndef" + guard || condition == "#if!defined" + guard) &&
                          std::ranges::none_of(all.subspan(1, all.size() - 2), leaves_guard);
    return is_guard ? all[1].word(2) : "";
}

bool is_pragma_once(const Directive& directive) {
    return directive.name() == "pragma" && directive.word(2) == "once";
}

fs::path public_name(const fs::path& base, const fs::path& spelling) {
    return spelling.is_absolute() ? spelling.filename() : (base / spelling).lexically_normal();
}

std::string in_quotes(std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }, '_');
    return '"' + text + '"';
}

} // namespace

/// One file on its way into the bundle.
class SourceBundle::Inclusion {
public:
    Inclusion(SourceBundle& bundle, const File& file) : bundle_(bundle), file_(file) {}

    void write(const fs::path& identity, bool certain) {
        const std::string_view own_guard = include_guard(tokens_, directives_);
        const bool needs_guard = own_guard.empty() && std::ranges::any_of(directives_, is_pragma_once);
        const std::string made_guard = fmt::format("PARETUNE_ONCE_{}", bundle_.guards_.size());
        const std::string guard = bundle_.guards_.emplace(identity, needs_guard ? made_guard : own_guard).first->second;
        if (certain && !guard.empty()) {
            bundle_.settled_guards_.insert(guard);
        }
        bundle_.text_ += needs_guard ? fmt::format("#ifndef {0}\n#define {0}\n", guard) : "";
        mark_line();
        for (const Directive& directive : directives_) {
            rewrite(directive, certain && directive.depth == (own_guard.empty() ? 0 : 1));
        }
        // The second line break ends a last line that a backslash continues.
        bundle_.text_.append(source_, copied_).append(needs_guard ? "\n\n#endif\n" : "\n\n");
    }

private:
    void rewrite(const Directive& directive, bool certain) {
        const std::string_view name = directive.name();
        const std::string_view last = directive.tokens.back().text;
        const std::size_t end = last.data() + last.size() - source_.data();
        if (name == "undef") {
            bundle_.settled_guards_.erase(std::string(directive.word(2)));
        } else if (name == "include" || is_pragma_once(directive)) {
            advance(directive.tokens[0].text.data() - source_.data(), /*copy=*/true);
            if (name == "include") {
                include(directive, certain);
            }
            advance(end, /*copy=*/false);
            mark_line();
            lines_shifted_ = true;
        } else if (lines_shifted_ && (name == "else" || name == "elif" || name == "endif")) {
            // The compiler skips the #line directives in a branch that it does not take, but counts its lines.
            advance(end, /*copy=*/true);
            bundle_.text_ += '\n';
            mark_line();
        }
    }

    void include(const Directive& directive, bool certain) {
        std::string spelling;
        for (const Token& token : directive.tokens.subspan(2)) {
            spelling += token.text;
        }
        if (spelling.size() < 2 ||
            !(spelling.starts_with('"') ? spelling.ends_with('"')
                                        : spelling.starts_with('<') && spelling.ends_with('>'))) {
            fail("this #include does not name its file plainly; write each choice as #include \"name\" under an #if");
        }
        spelling = spelling.substr(1, spelling.size() - 2);
        std::ranges::replace(spelling, '\\', '/');
        if (const std::optional<File> header = find(spelling)) {
            bundle_.write(*header, certain);
        } else if (certain) {
            fail(fmt::format(R"(cannot find "{}"; check the name, or add "-I FOLDER" to "options")", spelling));
        } else {
            bundle_.text_ += fmt::format("#error cannot find {}\n", in_quotes(public_name({}, spelling).string()));
        }
    }

    std::optional<File> find(const fs::path& spelling) const {
        std::vector<File> folders = {{file_.path.parent_path(), file_.name.parent_path()}, {bundle_.folder_, {}}};
        for (const fs::path& folder : bundle_.include_folders_) {
            folders.push_back({bundle_.folder_ / folder, folder.is_absolute() ? fs::path() : folder});
        }
        for (const File& folder : folders) {
            if (std::error_code error; fs::is_regular_file(folder.path / spelling, error)) {
                return File{folder.path / spelling, public_name(folder.name, spelling)};
            }
        }
        return std::nullopt;
    }

    void advance(std::size_t to, bool copy) {
        const std::string_view passed = std::string_view(source_).substr(copied_, to - copied_);
        bundle_.text_ += copy ? passed : "";
        line_ += std::ranges::count(passed, '\n');
        copied_ = to;
    }

    void mark_line() { bundle_.text_ += fmt::format("#line {} {}\n", line_, in_quotes(file_.name.string())); }

    [[noreturn]] void fail(std::string_view problem) const {
        throw InputError("{}:{}: {}", file_.path.string(), line_, problem);
    }

    SourceBundle& bundle_;
    const File& file_;
    const std::string source_ = read_text(file_.path);
    const std::vector<Token> tokens_ = tokenize(source_);
    const std::vector<Directive> directives_ = directives(tokens_);
    std::size_t copied_ = 0;
    std::size_t line_ = 1;
    bool lines_shifted_ = false;
};

SourceBundle::SourceBundle(fs::path folder, std::vector<fs::path> include_folders)
    : folder_(std::move(folder)), include_folders_(std::move(include_folders)) {}

void SourceBundle::add(const fs::path& source) {
    write({folder_ / source, public_name({}, source)}, /*certain=*/true);
}

void SourceBundle::write(const File& file, bool certain) {
    files_.insert(file.path);
    std::error_code left_to_the_reader;
    const fs::path identity = fs::canonical(file.path, left_to_the_reader);
    const auto guard = guards_.find(identity);
    const auto times_open = std::ranges::count(open_, identity);
    if (guard != guards_.end() && !guard->second.empty() &&
        (times_open > 0 || settled_guards_.contains(guard->second))) {
        return;
    }
    // A file without a guard may come round once more, through a guarded one.
    if (times_open > 1) {
        if (certain) {
            throw InputError("{}: it includes itself without end; give it #pragma once", file.path.string());
        }
        text_ += fmt::format("#error {} includes itself\n", in_quotes(file.name.string()));
        return;
    }
    if (open_.size() == deepest_inclusion || ++inclusions_ > most_inclusions || text_.size() > largest_bundle) {
        throw InputError("{}: the sources pass the limit of {} MiB, {} includes or {} levels; include fewer headers",
                         file.path.string(), largest_bundle >> 20, most_inclusions, deepest_inclusion);
    }
    open_.push_back(identity);
    Inclusion(*this, file).write(identity, certain);
    open_.pop_back();
}

} // namespace paretune::program
