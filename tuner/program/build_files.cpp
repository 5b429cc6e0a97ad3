#include "tuner/program/build_files.hpp"

#include "tuner/program/c_tokens.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <sstream>

namespace paretune::program {
namespace {

using Variables = std::map<std::string, std::string>;

/// Split at blanks, except inside quotes and make's references.
std::vector<std::string> make_words(const std::string& text) {
    static const RE2 word(R"re(((?:\$\((?:[^()]|\([^()]*\))*\)|"[^"]*"|'[^']*'|\S)+))re", RE2::Latin1);
    std::vector<std::string> words;
    re2::StringPiece rest(text);
    for (std::string found; RE2::FindAndConsume(&rest, word, &found);) {
        words.push_back(found);
    }
    return words;
}

/// The first word, with plain references resolved. Gives "" if it needs more of make than that.
std::string first_word(std::string text, const Variables& variables) {
    static const RE2 reference(R"((.*?)\$[({](\w+)[)}](.*))", RE2::Latin1);
    constexpr int most_references = 20;
    for (int turn = 0; turn < most_references; ++turn) {
        const std::vector<std::string> words = make_words(text);
        std::string before;
        std::string name;
        std::string after;
        if (words.empty() || !RE2::FullMatch(words[0], reference, &before, &name, &after)) {
            return words.empty() || words[0].find('$') != std::string::npos ? "" : words[0];
        }
        text = fmt::format("{}{}{}", before, variables.contains(name) ? variables.at(name) : "", after);
    }
    return "";
}

} // namespace

MakefileFacts read_makefile(std::string_view text, const std::string& variable) {
    static const RE2 assignment(R"( *(?:export +|override +)?(\w+)\s*([:?+]*)=\s*(.*?)\s*)", RE2::Latin1);
    static const RE2 rule(R"(([^\s.%:=][^%:=]*)::?([^=;]*)(?:;.*)?)", RE2::Latin1);
    std::string joined(text);
    RE2::GlobalReplace(&joined, RE2(R"(\\\r?\n\s*|#[^\n]*)", RE2::Latin1), " ");
    MakefileFacts facts;
    Variables variables;
    std::string target;
    std::string needs;
    int conditionals = 0;
    std::istringstream lines(joined);
    for (std::string line; std::getline(lines, line);) {
        std::string name;
        std::string kind;
        std::string value;
        std::istringstream(line) >> name;
        if (among(name, {"ifeq", "ifneq", "ifdef", "ifndef", "endif"})) {
            conditionals += name == "endif" ? -1 : 1;
        } else if (conditionals == 0 && RE2::FullMatch(line, assignment, &name, &kind, &value)) {
            if (kind != "?" || !variables.contains(name)) {
                std::string& held = variables[name];
                const bool extends = RE2::Replace(&value, fmt::format(R"(\$[({{]{}[)}}])", name), "") || kind == "+";
                held = extends && !held.empty() ? fmt::format("{} {}", held, value) : value;
            }
        } else if (line.find(variable) != std::string::npos && RE2::PartialMatch(line, variable + R"(\s*[:?+]*=)")) {
            facts.has_other_flags = true;
        } else if (target.empty()) {
            RE2::FullMatch(line, rule, &target, &needs);
        }
    }
    target = first_word(target, variables);
    facts.product = among(target, {"all", "default", "build", "release"}) ? first_word(needs, variables) : target;
    facts.flags = make_words(variables[variable]);
    return facts;
}

std::string cmake_argument(std::string_view text, std::string_view command) {
    std::string argument;
    RE2::PartialMatch({text.data(), text.size()},
                      RE2(fmt::format(R"re((?im)^[ \t]*{}\s*\(\s*"?([^\s")]+))re", command), RE2::Latin1), &argument);
    return argument;
}

} // namespace paretune::program
