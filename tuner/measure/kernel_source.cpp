#include "tuner/measure/kernel_source.hpp"

#include "datasets/element_type.hpp"
#include "support/hash.hpp"
#include "tuner/program/c_tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace paretune::measure {
namespace {

using program::among;
using program::Token;

bool is_keyword(std::string_view word) {
    return word.starts_with("__") || datasets::ElementType::parse(word) ||
           among(word, {"void",     "bool",   "size_t", "unsigned", "signed",  "const",    "volatile",
                        "restrict", "static", "inline", "extern",   "kernel",  "constant", "global",
                        "local",    "struct", "union",  "enum",     "typedef", "_Pragma",  "_Static_assert"});
}

/// The names that the source declares outside any function, under any #if. One missed or one too many makes a joint
/// build fail, after which each variant is built alone.
std::vector<std::string_view> file_scope_names(std::span<const Token> tokens) {
    struct Place {
        int depth = 0;
        bool in_value = false;
        bool in_enum = false;
    } place;
    std::vector<Place> before_branch;
    std::vector<std::string_view> names;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const std::string_view word = tokens[at].text;
        const std::string_view next = tokens[at + 1].text;
        if (tokens[at].starts_directive) {
            // Each branch may open the same bracket.
            if (next.starts_with("if")) {
                before_branch.push_back(place);
            } else if (next.starts_with("el") && !before_branch.empty()) {
                place = before_branch.back();
            } else if (next == "endif" && !before_branch.empty()) {
                before_branch.pop_back();
            }
        }
        if (tokens[at].in_directive) {
            continue;
        }
        const bool declares = place.depth == 0 || (place.depth == 1 && place.in_enum);
        if (among(word, {"(", "[", "{"})) {
            ++place.depth;
        } else if (among(word, {")", "]", "}"})) {
            if (--place.depth == 0) {
                place.in_value = place.in_value && !place.in_enum;
                place.in_enum = false;
            }
        } else if (declares && among(word, {"=", ",", ";"})) {
            place.in_value = word == "=";
        } else if (declares && word == "enum") {
            place.in_enum = next == "{" || (at + 2 < tokens.size() && tokens[at + 2].text == "{");
        } else if (declares && !place.in_value && tokens[at].kind == Token::Kind::identifier && !is_keyword(word) &&
                   among(next, {"(", "[", "{", "}", "=", ",", ";", "__attribute__"})) {
            names.push_back(word);
        }
    }
    return names;
}

/// Whether `name` is one word, or several in a row.
bool can_be_pasted(std::string_view name, const auto& is_word) {
    std::vector<std::size_t> joints{0};
    for (std::size_t end = 1; end <= name.size(); ++end) {
        if (std::ranges::any_of(joints, [&](std::size_t start) { return is_word(name.substr(start, end - start)); })) {
            joints.push_back(end);
        }
    }
    return joints.back() == name.size();
}

std::string definitions(const Bindings& macros) {
    std::string lines;
    for (const auto& [name, value] : macros) {
        lines += fmt::format("#define {} {}\n", name, to_text(value));
    }
    return lines;
}

/// Puts `folder` before the file name of each #line, so that a log tells the variants apart.
std::string in_folder(std::string text, const std::string& folder) {
    for (std::size_t at = text.find("#line "); at != std::string::npos; at = text.find("#line ", at + 1)) {
        if (const std::size_t quote = text.find_first_of("\"\n", at);
            quote != std::string::npos && text[quote] == '"') {
            text.insert(quote + 1, folder);
        }
    }
    return text;
}

/// The lines of a log that report an error.
std::vector<std::string_view> error_lines(std::string_view log) {
    std::vector<std::string_view> lines;
    while (!log.empty()) {
        const std::string_view line = log.substr(0, log.find('\n'));
        log.remove_prefix(std::min(log.size(), line.size() + 1));
        if (line.find("error:") != std::string_view::npos || line.starts_with("Invalid build option") ||
            line.starts_with("Cannot find symbol")) {
            lines.push_back(line);
        }
    }
    return lines;
}

} // namespace

std::string Unit::prefix(std::size_t n) const {
    return variants == 1 ? "" : fmt::format("variant{}_", n);
}

bool Unit::is_blamed(std::size_t n, std::string_view log) const {
    const std::string folder = prefix(n) + "/";
    return std::ranges::any_of(error_lines(log),
                               [&](auto line) { return line.find(folder) != std::string_view::npos; });
}

KernelSource::KernelSource(std::string text) : text_(std::move(text)) {
    const std::vector<Token> tokens = program::tokenize(text_);
    for (const Token& token : tokens) {
        if (token.kind == Token::Kind::identifier || token.kind == Token::Kind::number) {
            mentioned_.emplace(token.text);
        }
        pastes_tokens_ = pastes_tokens_ || token.text == "##";
        leaks_ = leaks_ || token.text.find("FP_CONTRACT") != std::string_view::npos ||
                 among(token.text, {"__COUNTER__", "push_macro"});
    }
    Names tested;
    for (const program::Directive& directive : program::directives(tokens)) {
        if (among(directive.name(), {"define", "undef"})) {
            macros_.emplace(directive.word(2));
        } else if (directive.name().starts_with("if") || directive.name().starts_with("elif")) {
            for (const Token& token : directive.tokens) {
                tested.emplace(token.text);
            }
        } else if (directive.name() == "pragma") {
            // Only pragmas that end with their loop, or that enable something, are known to be harmless.
            leaks_ = leaks_ || !(among(directive.word(2), {"unroll", "nounroll", "OPENCL"}) ||
                                 among(directive.word(3), {"loop", "diagnostic"}));
        }
    }
    for (const std::string_view name : file_scope_names(tokens)) {
        if (!macros_.contains(name)) {
            file_scope_.emplace(name);
            // The macro that renames it would change what #ifdef finds.
            leaks_ = leaks_ || tested.contains(name);
        }
    }
}

Bindings KernelSource::used(const Bindings& macros, std::string_view options) const {
    std::string values(options);
    for (const auto& [name, value] : macros) {
        values += " " + to_text(value);
    }
    Names in_values;
    for (const Token& token : program::tokenize(values)) {
        in_values.emplace(token.text);
    }
    const auto is_word = [&](std::string_view word) { return mentioned_.contains(word) || in_values.contains(word); };
    const bool pastes = pastes_tokens_ || in_values.contains("##");
    Bindings kept = macros;
    std::erase_if(kept, [&](const auto& macro) {
        return !(pastes ? can_be_pasted(macro.first, is_word) : is_word(macro.first));
    });
    return kept;
}

bool KernelSource::can_join(std::span<const std::string> kernels) const {
    return !leaks_ && std::ranges::all_of(kernels, [&](const std::string& name) { return file_scope_.contains(name); });
}

Unit KernelSource::unit(std::span<const Bindings> variants, const std::string& options) const {
    Unit unit{.options = options, .variants = variants.size()};
    if (variants.size() == 1) {
        unit.text = definitions(variants[0]) + text_;
    }
    for (std::size_t n = 0; n < variants.size() && variants.size() > 1; ++n) {
        Bindings macros = variants[n];
        for (const std::string& name : file_scope_) {
            macros.try_emplace(name, unit.prefix(n) + name);
        }
        Names touched = macros_;
        std::ranges::transform(macros, std::inserter(touched, touched.end()), [](auto& macro) { return macro.first; });
        std::string restore;
        for (const std::string& name : touched) {
            unit.text += fmt::format("#pragma push_macro(\"{}\")\n", name);
            restore += fmt::format("#undef {0}\n#pragma pop_macro(\"{0}\")\n", name);
        }
        unit.text += definitions(macros) + in_folder(text_, unit.prefix(n) + "/") + "\n" + restore;
    }
    unit.id = content_hash(options + "\n" + unit.text);
    return unit;
}

std::string first_error(std::string_view log) {
    const std::vector<std::string_view> errors = error_lines(log);
    std::string line(errors.empty() ? log.substr(log.rfind('\n') + 1) : errors.front());
    for (std::size_t at = 0; (at = line.find(" <Spelling=")) != std::string::npos;) {
        line.erase(at, std::min(line.find('>', at), line.size() - 1) - at + 1);
    }
    // Drivers put this word before the place or after it.
    if (const std::size_t word = line.find("error: "); word == 0 || line.find(": error: ") + 2 == word) {
        line.erase(word, std::string_view("error: ").size());
    }
    return line.substr(0, 400);
}

} // namespace paretune::measure
