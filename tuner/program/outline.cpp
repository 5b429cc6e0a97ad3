#include "tuner/program/outline.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::program {
namespace {

using Tokens = std::span<const Token>;
using datasets::ElementType;

constexpr std::size_t longest_alias_chain = 8;
constexpr std::size_t longest_alias = 16;

int nesting_change(const Token& token) {
    return among(token.text, {"(", "[", "{"}) ? 1 : among(token.text, {")", "]", "}"}) ? -1 : 0;
}

/// The index after the bracket that closes the one at `open`.
std::size_t past_brackets(Tokens tokens, std::size_t open) {
    int depth = 0;
    do {
        depth += open < tokens.size() && !tokens[open].in_directive ? nesting_change(tokens[open]) : 0;
    } while (++open < tokens.size() && depth > 0);
    return std::min(open, tokens.size());
}

std::size_t past_attributes(Tokens tokens, std::size_t at) {
    while (text_at(tokens, at) == "__attribute__") {
        at = past_brackets(tokens, at + 1);
    }
    return at;
}

bool is_type_word(std::string_view word) {
    return ElementType::parse(word) || among(word.starts_with("__") ? word.substr(2) : word,
                                             {"unsigned", "void", "bool", "size_t", "const", "restrict", "volatile",
                                              "global", "local", "constant", "private"});
}

/// Whether the identifier at `at` is a member, is assigned to or is called, as no number can be.
bool is_used_as_name(Tokens tokens, std::size_t at) {
    const std::string_view last = text_at(tokens, at - 1);
    const std::string_view next = text_at(tokens, at + 1);
    return last == "." || (last == ">" && text_at(tokens, at - 2) == "-") ||
           (next == "=" && text_at(tokens, at + 2) != "=") || (next == "(" && !tokens[at].in_directive);
}

/// Only a type stands directly before another name in C, apart from a few keywords.
bool follows_unknown_type(Tokens tokens, std::size_t at) {
    const std::string_view last = text_at(tokens, at - 1);
    return is_identifier(last) && !tokens[at - 1].in_directive &&
           !among(last, {"return", "else", "case", "do", "sizeof"});
}

Names find_own_names(Tokens tokens) {
    Names names;
    int depth = 0;
    std::optional<int> declaration_depth;
    // A name here would be declared: after a type, or after a comma of the same declaration, and any stars.
    bool declares = false;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const Token& token = tokens[at];
        depth += nesting_change(token);
        if (token.text == ";" || token.starts_directive || depth < declaration_depth) {
            declaration_depth.reset();
        }
        if (token.kind != Token::Kind::identifier) {
            declares = token.text == "*" ? declares : token.text == "," && depth == declaration_depth;
        } else if (is_type_word(token.text)) {
            declares = true;
        } else {
            declares =
                (declares && tokens[at - 1].in_directive == token.in_directive) || follows_unknown_type(tokens, at);
            const bool is_declared =
                declares && among(text_at(tokens, at + 1), {",", ";", ")", "=", "[", "{", "__attribute__"});
            if (is_declared || is_used_as_name(tokens, at)) {
                names.insert(token.text);
            }
            declaration_depth = is_declared ? depth : declaration_depth;
        }
    }
    return names;
}

/// Reads parameter lists, seeing through macros and typedefs that have one plain meaning.
class SignatureReader {
public:
    SignatureReader(const Outline& outline, const Names& outside_macros)
        : outside_(outside_macros), aliases_(outline.macros()) {
        const auto is_open_ended = [&](const Token& token) {
            return among(token.text, {",", "("}) || outline.macros().contains(token.text);
        };
        for (const auto& [name, definitions] : outline.macros()) {
            if (std::ranges::any_of(definitions | std::views::join, is_open_ended)) {
                list_macros_.insert(name);
            }
        }
        const Tokens tokens = outline.tokens();
        for (std::size_t at = 0, start = 0; at < tokens.size(); ++at) {
            if (among(tokens[at].text, {"typedef", "{", "}", ";"})) {
                if (tokens[at].text == ";" && tokens[start].text == "typedef" && at > start + 2) {
                    aliases_[tokens[at - 1].text].push_back(tokens.subspan(start + 1, at - start - 2));
                }
                start = at;
            }
        }
    }

    /// `list` is what stands between the brackets.
    void read(Tokens list, Signature& signature) const {
        if (list.empty() || (list.size() == 1 && list[0].text == "void")) {
            return;
        }
        for (std::size_t at = 0, start = 0; at <= list.size();) {
            if (at == list.size() || list[at].text == ",") {
                signature.parameters.push_back(read_parameter(list.subspan(start, at - start), signature.reliable));
                start = ++at;
            } else {
                at = past_brackets(list, at);
            }
        }
    }

private:
    /// False if the word's meaning depends on the build.
    bool expand(std::string_view word, std::vector<std::string_view>& words, std::size_t& budget) const {
        const auto alias = aliases_.find(word);
        if (outside_.contains(word)) {
            return false;
        }
        if (alias == aliases_.end()) {
            words.push_back(word);
            return true;
        }
        if (alias->second.size() != 1 || alias->second[0].size() > longest_alias || budget == 0) {
            return false;
        }
        --budget;
        return std::ranges::all_of(alias->second[0], [&](const Token& token) {
            return (token.kind == Token::Kind::identifier || token.text == "*") && expand(token.text, words, budget);
        });
    }

    KernelParameter read_parameter(Tokens tokens, bool& reliable) const {
        KernelParameter parameter;
        std::vector<std::string_view> words;
        bool is_plain = true;
        for (std::size_t at = 0; (at = past_attributes(tokens, at)) < tokens.size(); at = past_brackets(tokens, at)) {
            const Token& token = tokens[at];
            std::size_t budget = longest_alias_chain;
            const bool is_clear = token.text != "(" && expand(token.text == "[" ? "*" : token.text, words, budget);
            reliable = reliable && !token.in_directive && (is_clear || !list_macros_.contains(token.text));
            is_plain = is_plain && is_clear;
            parameter.name = token.kind == Token::Kind::identifier ? token.text : parameter.name;
            parameter.declaration.append(at == 0 || token.text == "*" ? "" : " ")
                .append(token.text == "[" ? "[]" : token.text);
        }
        reliable = reliable && tokens.size() > 1;
        classify(words, is_plain, parameter);
        return parameter;
    }

    static void classify(const std::vector<std::string_view>& words, bool is_plain, KernelParameter& parameter) {
        using enum KernelParameter::Kind;
        const auto star = std::ranges::find(words, "*");
        const auto has = [&](std::initializer_list<std::string_view> wanted) {
            return std::any_of(words.begin(), star, [&](std::string_view word) { return among(word, wanted); });
        };
        std::string type = has({"unsigned"}) ? "int" : "";
        for (auto word = words.begin(); word != star; ++word) {
            type = ElementType::parse(*word) && (type.empty() || type == "int") ? *word : type;
        }
        parameter.type = is_plain ? ElementType::parse(has({"unsigned"}) ? "u" + type : type) : std::nullopt;
        parameter.is_const = has({"const", "constant", "__constant"});
        if (has({"global", "__global", "constant", "__constant"})) {
            parameter.kind = buffer;
        } else if (has({"local", "__local"})) {
            parameter.kind = local;
        } else if (has({"image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t",
                        "sampler_t", "pipe"})) {
            parameter.kind = opaque;
        } else if (parameter.type && star == words.end()) {
            parameter.kind = value;
        }
    }

    const Names& outside_;
    /// Macros and typedefs.
    Definitions aliases_;
    /// The macros that could stand for several parameters.
    Names list_macros_;
};

} // namespace

Outline::Outline(std::string_view source, const Names& outside_macros)
    : tokens_(tokenize(source)), own_names_(find_own_names(tokens_)) {
    for (const Directive& directive : directives(tokens_)) {
        if (directive.name() == "define" && directive.tokens.size() > 2) {
            macros_[directive.word(2)].push_back(directive.tokens.subspan(3));
            if (directive.depth == 0) {
                fixed_macros_.insert(directive.word(2));
            }
        }
    }
    const SignatureReader reader(*this, outside_macros);
    const Tokens tokens = tokens_;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (!among(tokens[at].text, {"kernel", "__kernel"})) {
            continue;
        }
        const std::size_t result = past_attributes(tokens, at + 1);
        const std::size_t name = past_attributes(tokens, result + 1);
        if (tokens[at].in_directive || text_at(tokens, result) != "void" || text_at(tokens, name + 1) != "(") {
            kernel_in_macro_ = true;
            at = (text_at(tokens, result) == "void" ? name : result) - 1;
            continue;
        }
        if (macros_.contains(tokens[name].text) || outside_macros.contains(tokens[name].text)) {
            kernel_named_by_macro_ = true;
        }
        const std::size_t end = past_brackets(tokens, name + 1);
        const std::size_t body = past_attributes(tokens, end);
        if (end > name + 2 && text_at(tokens, body) != ";") {
            // The body's end is not sought by its braces, which the branches of an #if may leave unbalanced.
            const auto next = std::find_if(tokens.begin() + body, tokens.end(), [](const Token& token) {
                return among(token.text, {"kernel", "__kernel"});
            });
            Signature& signature =
                kernels_.emplace_back(Signature{tokens[name].text, {}, true, {tokens.begin() + at, next}});
            reader.read(tokens.subspan(name + 2, end - name - 3), signature);
        }
        at = body - 1;
    }
}

bool Outline::may_hide_kernel(std::string_view name) const {
    const auto mentions = [&](std::string_view word) { return std::ranges::count(tokens_, word, &Token::text) != 0; };
    return kernel_named_by_macro_ || ((kernel_in_macro_ || kernels_.empty()) && (mentions(name) || mentions("##")));
}

} // namespace paretune::program
