#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace paretune::program {

struct Token {
    enum class Kind { identifier, number, literal, punctuation };
    Kind kind = Kind::punctuation;
    /// A view into the source. A backslash and line break inside a token stay in it.
    std::string_view text;
    bool in_directive = false;
    /// The `#` that opens a directive.
    bool starts_directive = false;
};

/// The preprocessing tokens of C source, without comments. Punctuation comes one character at a time, except `##`.
/// Never fails: an unclosed literal ends with its line, and an unclosed comment with the text.
std::vector<Token> tokenize(std::string_view source);

/// Empty for an index past either end.
std::string_view text_at(std::span<const Token> tokens, std::size_t index);

bool among(std::string_view word, std::initializer_list<std::string_view> words);

struct Directive {
    /// From the `#` to the end of the line.
    std::span<const Token> tokens;
    /// How many conditionals enclose it. Those of its own #if, #else or #endif do not count.
    int depth = 0;

    std::string_view word(std::size_t index) const { return text_at(tokens, index); }
    std::string_view name() const { return word(1); }
};

std::vector<Directive> directives(std::span<const Token> tokens);

/// Whether `text` could name a macro.
bool is_identifier(std::string_view text);

} // namespace paretune::program
