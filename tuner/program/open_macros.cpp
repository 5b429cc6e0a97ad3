#include "tuner/program/open_macros.hpp"

#include <algorithm>
#include <charconv>

namespace paretune::program {
namespace {

bool is_predefined(std::string_view name) {
    const auto starts_with = [&](std::string_view prefix) { return name.starts_with(prefix); };
    return std::ranges::any_of(std::initializer_list<std::string_view>{"_", "CL_", "CLK_", "FLT_", "DBL_", "FP_",
                                                                       "M_PI", "M_LN", "M_LOG", "M_SQRT", "M_1_",
                                                                       "M_2_", "HUGE_VAL", "HALF_M", "HALF_EPS",
                                                                       "ATOMIC_VAR", "ATOMIC_FLAG"},
                               starts_with) ||
           among(name, {"M_E", "M_E_F", "NULL", "NAN", "INFINITY", "MAXFLOAT", "CHAR_BIT"}) ||
           ((name.ends_with("_MAX") || name.ends_with("_MIN")) &&
            among(name.substr(0, name.size() - 4),
                  {"CHAR", "SCHAR", "UCHAR", "SHRT", "USHRT", "INT", "UINT", "LONG", "ULONG"}));
}

bool looks_like_macro(std::string_view name) {
    const bool in_capitals = std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    return is_identifier(name) && !is_predefined(name) &&
           (in_capitals || name.starts_with("block_size_") || name.starts_with("tile_size_"));
}

/// Enumerators and the names that typedefs give to structures, which `own_names` does not hold.
Names type_level_names(std::span<const Token> tokens) {
    Names names;
    bool in_enum = false;
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        const std::string_view last = tokens[at - 1].text;
        in_enum = last == "enum" || (in_enum && !among(last, {"}", ";", ")"}));
        if ((in_enum && among(last, {"{", ","})) || (last == "}" && text_at(tokens, at + 1) == ";")) {
            names.insert(tokens[at].text);
        }
    }
    return names;
}

class MacroSearch {
public:
    explicit MacroSearch(const Outline& outline)
        : outline_(outline), defined_(type_level_names(outline.tokens())), overridable_(overridable_macros(outline)) {}

    std::vector<OpenMacro> run() {
        const std::span<const Token> tokens = outline_.tokens();
        const std::vector<Directive> all = directives(tokens);
        auto directive = all.begin();
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            if (tokens[at].starts_directive) {
                read_directive(*directive++);
            } else if (!tokens[at].in_directive && text_at(tokens, at + 1) != "(") {
                const bool is_type = among(text_at(tokens, at - 1), {"global", "__global", "local", "__local", "const",
                                                                     "constant", "__constant", "typedef"}) ||
                                     is_identifier(text_at(tokens, at + 1));
                note(tokens[at].text, is_type ? OpenMacro::Use::type : OpenMacro::Use::number);
            }
        }
        return found_;
    }

private:
    void read_directive(const Directive& directive) {
        const bool is_condition = among(directive.name(), {"if", "elif"});
        if (!is_condition && directive.name() != "define" && directive.word(2) != "unroll") {
            return;
        }
        std::size_t at = is_condition ? 2 : 3;
        Names arguments;
        // A bracket that touches the macro's name opens its own arguments.
        if (directive.name() == "define" && directive.word(3) == "(" &&
            directive.word(3).begin() == directive.word(2).end()) {
            for (; !among(directive.word(at), {")", ""}); ++at) {
                arguments.insert(directive.word(at));
            }
        }
        for (; at < directive.tokens.size(); ++at) {
            const bool is_tested = directive.word(at - 1) == "defined" ||
                                   (directive.word(at - 1) == "(" && directive.word(at - 2) == "defined");
            if (!is_tested && !arguments.contains(directive.word(at)) && directive.word(at + 1) != "(") {
                const bool is_switch = is_condition && among(directive.word(at + 1), {"", ")", "&", "|"});
                note(directive.word(at), is_switch ? OpenMacro::Use::condition : OpenMacro::Use::number);
            }
        }
    }

    void note(std::string_view name, OpenMacro::Use use) {
        if (!looks_like_macro(name) || defined_.contains(name) || outline_.own_names().contains(name)) {
            return;
        }
        const std::optional<std::int64_t> fallback = integer_value(name, outline_);
        if (outline_.macros().contains(name) && !(fallback && overridable_.contains(name))) {
            return;
        }
        const auto [entry, is_new] = positions_.emplace(name, found_.size());
        if (is_new) {
            found_.push_back({name, use, fallback});
        }
        found_[entry->second].use = std::max(found_[entry->second].use, use);
    }

    const Outline& outline_;
    Names defined_;
    Names overridable_;
    std::map<std::string_view, std::size_t> positions_;
    std::vector<OpenMacro> found_;
};

} // namespace

Names overridable_macros(const Outline& outline) {
    Names names;
    const std::vector<Directive> all = directives(outline.tokens());
    for (std::size_t at = 1; at < all.size(); ++at) {
        if (all[at - 1].name() == "ifndef" && all[at].name() == "define" && all[at - 1].word(2) == all[at].word(2)) {
            names.insert(all[at].word(2));
        }
    }
    return names;
}

std::vector<OpenMacro> open_macros(const Outline& outline) {
    return MacroSearch(outline).run();
}

std::optional<std::int64_t> integer_value(std::string_view word, const Outline& outline) {
    if (const auto macro = outline.macros().find(word); macro != outline.macros().end() && macro->second.size() == 1) {
        const std::span<const Token> meaning = macro->second[0];
        const bool in_brackets = meaning.size() == 3 && meaning[0].text == "(";
        word = in_brackets ? meaning[1].text : meaning.size() == 1 ? meaning[0].text : "";
    }
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    return error == std::errc() && among({end, word.end()}, {"", "u", "U"}) ? std::optional(value) : std::nullopt;
}

} // namespace paretune::program
