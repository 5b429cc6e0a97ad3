#include "programs/reduce/function.hpp"

#include "programs/host/device.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <sstream>

namespace paretune::reduce {
namespace {

constexpr std::array role_words = {"input", "sum", "min", "max"};
constexpr std::array role_types = {"float", "Sum", "Min", "Max"};
constexpr std::array form_words = {"row", "batch", "group"};
constexpr std::size_t most_variables = 256;
constexpr std::size_t most_axes = 8;

bool is_word_byte(unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_';
}

/// Names, numbers and single marks, up to a comment. A semicolon counts for nothing.
std::vector<std::string> words_of(std::string_view line) {
    line = line.substr(0, std::min(line.find("//"), line.find("/*")));
    std::vector<std::string> words;
    for (const char* at = line.begin(); at != line.end();) {
        const char* end = std::max(at + 1, std::find_if_not(at, line.end(), is_word_byte));
        if (std::isspace(static_cast<unsigned char>(*at)) == 0 && *at != ';') {
            words.emplace_back(at, end);
        }
        at = end;
    }
    return words;
}

} // namespace

bool is_identifier(std::string_view word) {
    return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
           std::ranges::all_of(word, is_word_byte);
}

std::size_t positive_number(std::string_view text, std::size_t most, std::string_view what) {
    std::size_t number = 0;
    if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || number == 0 || number > most) {
        throw InputError("{} is \"{}\"; give a whole number from 1 to {}", what, text, most);
    }
    return number;
}

std::size_t Variable::count() const {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

Function::Function(const std::filesystem::path& file, std::size_t width, const Sizes& sizes)
    : name_(file.filename()), sizes_{{"WIDTH", width}} {
    const std::string content = read_file(file, 1 << 20);
    std::istringstream lines(content.substr(content.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    std::size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        const std::vector<std::string> words = words_of(line);
        if (words.size() < 3 || words[0] != "#" || words[1] != "pragma" || words[2] != "reduce") {
            text_ += line + "\n";
            continue;
        }
        try {
            declare({words.begin() + 3, words.end()}, sizes);
        } catch (const InputError& error) {
            throw InputError("{}, line {}: {}", file.string(), number, error.what());
        }
        text_ += line.substr(std::min({line.find("//"), line.find("/*"), line.size()})) + "\n";
    }
    for (const auto& [name, value] : sizes) {
        if (name == "WIDTH" || !sizes_.contains(name)) {
            throw InputError("--size {0}: {1} has no line \"#pragma reduce size {0} = ...\"", name, file.string());
        }
    }
    if (output_entries() == 0) {
        throw InputError("{}: it declares no output; add a line such as \"#pragma reduce sum totals[WIDTH]\"",
                         file.string());
    }
    std::ranges::stable_sort(variables_, {}, &Variable::role);
}

void Function::check_name(const std::string& name) const {
    if (!is_identifier(name)) {
        throw InputError("\"{}\" is not a name", name);
    }
    if (sizes_.contains(name) || std::ranges::count(variables_, name, &Variable::name) > 0) {
        throw InputError("{} is declared already; choose another name", name);
    }
    if (variables_.size() + sizes_.size() > most_variables) {
        throw InputError("there are over {} variables and sizes; use arrays", most_variables);
    }
}

void Function::declare(const std::vector<std::string>& words, const Sizes& given) {
    if (words.size() == 2 && words[0] == "form" && std::ranges::count(form_words, words[1]) > 0) {
        form_ = static_cast<Form>(std::ranges::find(form_words, words[1]) - form_words.begin());
        return;
    }
    if (words.size() == 4 && words[0] == "size" && words[2] == "=") {
        check_name(words[1]);
        const auto replaced = given.find(words[1]);
        sizes_[words[1]] =
            replaced != given.end() ? replaced->second : positive_number(words[3], most_entries, words[1]);
        return;
    }
    if (words.size() < 2 || std::ranges::count(role_words, words[0]) == 0) {
        throw InputError(
            "after \"#pragma reduce\", write input, sum, min or max and a variable; \"size NAME = NUMBER\"; "
            "or form and row, batch or group");
    }
    check_name(words[1]);
    Variable variable{static_cast<Role>(std::ranges::find(role_words, words[0]) - role_words.begin()), words[1]};
    for (std::size_t at = 2; at < words.size(); at += 3) {
        if (at + 2 >= words.size() || words[at] != "[" || words[at + 2] != "]" || variable.shape.size() == most_axes) {
            throw InputError("write one variable on a line, with a size or a number for each of up to {} axes, as in "
                             "{}[WIDTH][8]",
                             most_axes, variable.name);
        }
        const std::string& extent = words[at + 1];
        if (is_identifier(extent) && !sizes_.contains(extent)) {
            throw InputError("{0} is no size; put \"#pragma reduce size {0} = NUMBER\" above this line", extent);
        }
        variable.shape.push_back(is_identifier(extent) ? sizes_[extent]
                                                       : positive_number(extent, most_entries, "an axis"));
        if (variable.count() > most_entries) {
            break;
        }
    }
    variables_.push_back(variable);
    if (entries(Role::input, Role::max) > most_entries) {
        throw InputError("with {}[{}], the variables are over {} numbers; lower a size, or choose fewer --columns",
                         variable.name, fmt::join(variable.shape, "]["), most_entries);
    }
}

std::size_t Function::entries(Role first, Role last) const {
    std::size_t total = 0;
    for (const Variable& variable : variables_) {
        total += variable.role >= first && variable.role <= last ? variable.count() : 0;
    }
    return total;
}

std::string Function::source(const Macros& macros, bool for_cpu) const {
    std::string inputs;
    std::string outputs;
    for (const Variable& variable : variables_) {
        std::string& members = variable.role == Role::input ? inputs : outputs;
        members += fmt::format("{} {}", role_types.at(static_cast<std::size_t>(variable.role)), variable.name);
        members += variable.shape.empty() ? "; " : fmt::format("[{}]; ", fmt::join(variable.shape, "]["));
    }
    Macros all = macros;
    for (const auto& [name, value] : sizes_) {
        if (!all.emplace(name, std::to_string(value)).second) {
            throw InputError("{} is a size of {}, so it cannot be set as a macro", name, name_);
        }
    }
    all["INPUTS"] = inputs.empty() ? "float nothing;" : inputs;
    all["OUTPUTS"] = outputs;
    all["FORM"] = std::to_string(static_cast<int>(form_));
    all["SUMS_END"] = std::to_string(entries(Role::sum, Role::sum));
    all["MINIMA_END"] = std::to_string(entries(Role::sum, Role::min));
    all["ENTRIES"] = std::to_string(output_entries());

    // The C library's headers come before any of the user's macros.
    std::string source = for_cpu ? host::bundled_source("reduce", {"cpu"}) : "";
    for (const auto& [name, value] : all) {
        source += host::Define(name, value).line;
    }
    std::string label = name_;
    std::ranges::replace_if(label, [](char byte) { return byte == '"' || byte == '\\' || byte == '\n'; }, '_');
    return source + host::bundled_source("reduce", {"prelude"}) + fmt::format("#line 1 \"{}\"\n", label) + text_ +
           host::bundled_source("reduce", {"kernels"});
}

std::vector<float> Function::pack(const Values& inputs) const {
    std::vector<float> packed;
    for (const Variable& variable : variables_) {
        if (variable.role != Role::input) {
            break;
        }
        const auto given = inputs.find(variable.name);
        if (given == inputs.end() || given->second.size() != variable.count()) {
            throw InputError("{0} needs {1} numbers for {2}; give a file of just so many with --input {2}=FILE", name_,
                             variable.count(), variable.name);
        }
        packed.insert(packed.end(), given->second.begin(), given->second.end());
    }
    packed.resize(std::max<std::size_t>(packed.size(), 1));
    return packed;
}

Values Function::unpack(const std::vector<double>& outputs) const {
    Values values;
    const double* next = outputs.data();
    for (const Variable& variable : variables_) {
        if (variable.role != Role::input) {
            values[variable.name].assign(next, next + variable.count());
            next += variable.count();
        }
    }
    return values;
}

} // namespace paretune::reduce
