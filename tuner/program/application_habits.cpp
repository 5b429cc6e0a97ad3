#include "tuner/program/application_habits.hpp"

#include "tuner/program/kernel_habits.hpp"

#include <re2/re2.h>

namespace paretune::program {
namespace {

/// A unit follows one of printf's conversions, or opens a literal as in `<< " ms"`.
void add_units(std::string_view literal, std::set<std::string>& units) {
    static const RE2 unit(R"((?:%[-+ 0-9.]*[lLz]*[fgedu]|^")( ?(?:[mun]?s|[mu]?secs?|(?:milli|micro|nano)?seconds|)"
                          R"((?i:[kmgt]flops?(?:/s)?|[kmg]i?b/s)))(?:[^\w/]|$))",
                          RE2::Latin1);
    re2::StringPiece rest(literal.data(), literal.size());
    for (std::string found; RE2::FindAndConsume(&rest, unit, &found);) {
        units.insert(found);
    }
}

} // namespace

void ApplicationHabits::learn_from(std::string_view source) {
    const Outline outline(source, {});
    for (const std::string_view name : overridable_macros(outline)) {
        if (const std::int64_t value = integer_value(name, outline).value_or(0);
            value > 0 && value < 1 << 28 &&
            name_holds(name, {"block", "tile", "unroll", "chunk", "cutoff", "thread", "prefetch"})) {
            knobs.emplace(name, value);
        }
    }
    const std::span<const Token> tokens = outline.tokens();
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view word = tokens[at].text;
        if (tokens[at].kind == Token::Kind::literal &&
            (word.find('%') != std::string_view::npos || text_at(tokens, at - 1) == "<")) {
            add_units(word, printed_units);
        } else if (tokens[at].in_directive && among(word, {"omp", "pthread", "thread"})) {
            options.insert(word == "omp" ? "-fopenmp" : "-pthread");
        }
    }
}

} // namespace paretune::program
