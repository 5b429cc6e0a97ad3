#include "tuner/expression/lexer.hpp"
#include "tuner/program/c_tokens.hpp"
#include "tuner/program/command_reader.hpp"
#include "tuner/program/file_keys.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace paretune::program {
namespace {

constexpr std::size_t most_metrics = 256;

std::span<const Node> values_of(const Node& root, std::string_view key) {
    const Node* const node = root.find(key);
    return node == nullptr ? std::span<const Node>() : node->is_object() ? node->members() : node->one_or_more();
}

void check_name(const Node& place, const std::string& name, const CommandBody& body) {
    if (!is_identifier(name)) {
        place.fail("the name of a metric must be a C identifier; use letters, digits and _, and no digit first");
    }
    // A program may have a clock or a meter of its own.
    const bool may_report = name == "time" || name == "energy" || name.ends_with("_mhz");
    if (!may_report && std::ranges::count(measured_metrics({.body = CommandBody()}), name) != 0) {
        place.fail("Paretune measures \"{}\" itself; choose another name", name);
    }
    if (body.reports.size() + body.patterns.size() == most_metrics) {
        place.fail("a program reports at most {} metrics; remove some", most_metrics);
    }
}

Pattern read_pattern(const Node& node) {
    Pattern pattern{node.key()};
    if (node.is_object()) {
        node.allow_only(file_keys::pattern);
        const Node* const scale = node.find("scale");
        pattern.scale = scale == nullptr ? 1 : scale->number();
        if (scale != nullptr && pattern.scale == 0) {
            scale->fail("a scale of 0 would hide every result; use 0.001 for milliseconds, or leave it out");
        }
    }
    const Node& text = node.is_object() ? node.require("pattern", R"("took ([0-9.]+) ms")") : node;
    // ^ and $ match at each line.
    pattern.expression = "(?m)" + text.text();
    const RE2 compiled(pattern.expression, RE2::Quiet);
    if (!compiled.ok()) {
        text.fail("this is not a regular expression in RE2's syntax: {}", compiled.error().substr(0, 200));
    }
    if (compiled.NumberOfCapturingGroups() == 0) {
        text.fail(R"(put round brackets around the number, as in "took ([0-9.]+) s")");
    }
    return pattern;
}

bool is_constant(const std::string& name) {
    try {
        expression::Expression(name, {}).evaluate({});
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// The names that an expression reads as values.
std::vector<std::string> names_in(const Node& formula) {
    const std::string text = to_text(formula.scalar());
    const std::vector<expression::Token> tokens = formula.blame([&] { return expression::tokenize(text); });
    std::vector<std::string> names;
    std::set<std::string_view> loop_variables;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const std::string_view before = at == 0 ? "" : tokens[at - 1].text;
        const std::string_view after = tokens[at + 1].text;
        if (before == "for") {
            loop_variables.insert(tokens[at].text);
        } else if (tokens[at].type == expression::Token::Type::name && before != "." && after != "." && after != "(") {
            names.emplace_back(tokens[at].text);
        }
    }
    std::erase_if(names, [&](const std::string& name) { return loop_variables.contains(name) || is_constant(name); });
    return names;
}

void presume_metrics(const Node& root, CommandBody& body) {
    const std::vector<std::string> measured = measured_metrics({.body = body});
    std::set<std::string> known(measured.begin(), measured.end());
    for (const char* key : {"sizes", "parameters", "metrics"}) {
        std::ranges::transform(values_of(root, key), std::inserter(known, known.end()), &Node::key);
    }
    for (const char* key : {"metrics", "minimize", "maximize", "require"}) {
        for (const Node& formula : values_of(root, key)) {
            for (const std::string& name : names_in(formula)) {
                if (known.insert(name).second) {
                    body.presumed.push_back(name);
                }
            }
        }
    }
}

} // namespace

void read_command_metrics(const Node& root, CommandBody& body) {
    if (const Node* reports = root.find("reports")) {
        for (const Node& name : reports->one_or_more()) {
            check_name(name, name.text(), body);
            body.reports.push_back(name.text());
        }
    }
    if (const Node* patterns = root.find("patterns")) {
        for (const Node& pattern : patterns->members()) {
            check_name(pattern, pattern.key(), body);
            body.patterns.push_back(read_pattern(pattern));
        }
    }
    presume_metrics(root, body);
}

} // namespace paretune::program
