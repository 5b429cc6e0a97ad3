#include "tuner/program/c_tokens.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// Compilers also take `$` and letters beyond ASCII into names.
bool continues_name(char c) {
    return is_word(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

/// Steps through source as the compiler sees it once continued lines are joined.
class Cursor {
public:
    explicit Cursor(std::string_view source) : source_(source), at_(past_joins(0)) {}

    bool done() const { return at_ == source_.size(); }
    char here() const { return done() ? '\n' : source_[at_]; }
    std::size_t position() const { return at_; }
    std::string_view since(std::size_t start) const { return source_.substr(start, end_ - start); }

    char take() {
        const char taken = here();
        end_ = std::min(at_ + 1, source_.size());
        at_ = past_joins(end_);
        return taken;
    }

    bool take_if(char wanted) { return here() == wanted && take() == wanted; }

private:
    std::size_t past_joins(std::size_t at) const {
        while (at < source_.size() && source_[at] == '\\') {
            const std::size_t next = source_.find_first_not_of(" \t\r", at + 1);
            if (next == std::string_view::npos || source_[next] != '\n') {
                break;
            }
            at = next + 1;
        }
        return at;
    }

    std::string_view source_;
    std::size_t at_;
    std::size_t end_ = 0;
};

/// After a `/`: passes over the comment that it opens, if any.
bool skip_comment(Cursor& cursor) {
    if (cursor.take_if('/')) {
        while (cursor.here() != '\n') {
            cursor.take();
        }
        return true;
    }
    if (!cursor.take_if('*')) {
        return false;
    }
    while (!cursor.done() && !(cursor.take() == '*' && cursor.take_if('/'))) {
    }
    return true;
}

/// Takes the rest of the token that began with `first`.
Token::Kind finish_token(char first, Cursor& cursor) {
    if (is_digit(first) || (first == '.' && is_digit(cursor.here()))) {
        while (continues_name(cursor.here()) || cursor.here() == '.') {
            if (std::string_view("eEpP").find(cursor.take()) != std::string_view::npos && !cursor.take_if('+')) {
                cursor.take_if('-');
            }
        }
        return Token::Kind::number;
    }
    if (continues_name(first)) {
        while (continues_name(cursor.here())) {
            cursor.take();
        }
        return Token::Kind::identifier;
    }
    if (first == '"' || first == '\'') {
        while (cursor.here() != '\n' && !cursor.take_if(first)) {
            if (cursor.take() == '\\' && cursor.here() != '\n') {
                cursor.take();
            }
        }
        return Token::Kind::literal;
    }
    if (first == '#') {
        cursor.take_if('#');
    }
    return Token::Kind::punctuation;
}

} // namespace

std::vector<Token> tokenize(std::string_view source) {
    std::vector<Token> tokens;
    bool line_is_blank = true;
    bool in_directive = false;
    for (Cursor cursor(source); !cursor.done();) {
        const std::size_t start = cursor.position();
        const char first = cursor.take();
        if (first == '\n') {
            line_is_blank = true;
            in_directive = false;
        }
        if (static_cast<unsigned char>(first) <= ' ' || (first == '/' && skip_comment(cursor))) {
            continue;
        }
        const Token::Kind kind = finish_token(first, cursor);
        const std::string_view text = cursor.since(start);
        const bool starts_directive = line_is_blank && text == "#";
        in_directive = in_directive || starts_directive;
        line_is_blank = false;
        tokens.push_back({kind, text, in_directive, starts_directive});
    }
    return tokens;
}

std::vector<Directive> directives(std::span<const Token> tokens) {
    std::vector<Directive> found;
    int depth = 0;
    for (auto start = tokens.begin(); start != tokens.end(); ++start) {
        if (start->starts_directive) {
            const auto end = std::find_if(start + 1, tokens.end(), [](const Token& token) {
                return token.starts_directive || !token.in_directive;
            });
            Directive& directive = found.emplace_back(Directive{{start, end}});
            const bool is_branch = directive.name() == "else" || directive.name().starts_with("elif");
            depth -= is_branch || directive.name() == "endif" ? 1 : 0;
            directive.depth = depth;
            depth += is_branch || directive.name().starts_with("if") ? 1 : 0;
        }
    }
    return found;
}

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

std::string_view text_at(std::span<const Token> tokens, std::size_t index) {
    return index < tokens.size() ? tokens[index].text : "";
}

bool is_identifier(std::string_view text) {
    return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word);
}

} // namespace paretune::program
