#pragma once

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

/// Whether `text` could name a macro.
bool is_identifier(std::string_view text);

} // namespace paretune::program
