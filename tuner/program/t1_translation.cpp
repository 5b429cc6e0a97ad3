#include "tuner/program/t1_translation.hpp"

#include "support/json.hpp"
#include "tuner/program/c_tokens.hpp"
#include "tuner/program/values.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;
using Ordered = nlohmann::ordered_json;

constexpr std::array<std::string_view, 3> axes{"X", "Y", "Z"};

std::string axis_name(std::string_view stem, std::size_t axis) {
    return fmt::format("{}_{}", stem, static_cast<char>('x' + axis));
}

std::span<const Node> listed(const Node* node) {
    return node == nullptr ? std::span<const Node>() : node->one_or_more();
}

/// T1 counts bits where OpenCL counts lanes: its int16 is a short, though its float16 is a vector.
datasets::ElementType type_of(const Node& argument) {
    static const std::map<std::string, std::string> integers{
        {"bool", "uchar"}, {"int8", "char"},   {"uint8", "uchar"}, {"int16", "short"}, {"uint16", "ushort"},
        {"int32", "int"},  {"uint32", "uint"}, {"int64", "long"},  {"uint64", "ulong"}};
    const Node& type = argument.require("Type", R"("float")");
    const auto parsed =
        datasets::ElementType::parse(integers.contains(type.text()) ? integers.at(type.text()) : type.text());
    if (!parsed) {
        type.fail("the type \"{}\" cannot be passed; use int8 to uint64, half, float or double", type.text());
    }
    return *parsed;
}

/// Factors as one product, in brackets where need be.
std::string product(const std::vector<std::string>& factors) {
    std::vector<std::string> parts;
    for (const std::string& factor : factors) {
        if (factor != "1") {
            parts.push_back(factors.size() == 1 || tokenize(factor).size() == 1 ? factor : "(" + factor + ")");
        }
    }
    return parts.empty() ? "1" : fmt::format("{}", fmt::join(parts, " * "));
}

/// Members of the first two levels each get a line, as in a file written by hand.
std::string layout(const Ordered& value, std::size_t depth = 0) {
    const auto is_nested = [](const Ordered& item) { return item.is_structured(); };
    if (!value.is_structured()) {
        return value.dump(-1, ' ', false, Ordered::error_handler_t::replace);
    }
    const bool has_lines = depth == 0 || (depth == 1 && std::ranges::any_of(value, is_nested));
    const std::string indent = has_lines ? "\n" + std::string(2 * depth, ' ') : "";
    std::string text;
    for (const auto& member : value.items()) {
        text += (text.empty() ? "" : has_lines ? "," : ", ") + (has_lines ? indent + "  " : "");
        text += (value.is_object() ? layout(member.key()) + ": " : "") + layout(member.value(), depth + 1);
    }
    return value.is_object() ? "{" + text + indent + "}" : "[" + text + indent + "]";
}

class Translation {
public:
    Translation(const Node& root, const Program& space, const fs::path& folder, std::vector<std::string>& notes)
        : root_(root), space_(space), folder_(folder), notes_(notes),
          kernel_(t1_kernel(root) == nullptr ? root.require("KernelSpecification", "{...}") : *t1_kernel(root)),
          problem_(t1_member(&kernel_, "ProblemSize")) {}

    Ordered program() {
        out_ = {{"name", space_.name}, {"source", source()}};
        add_options();
        add_parameters();
        add_default();
        for (const expression::Expression& constraint : space_.space.constraints) {
            out_["constraints"].push_back(constraint.text());
        }
        Ordered step{{"kernel", kernel_.require("KernelName", R"("saxpy")").text()}};
        problem_ == nullptr ? add_ktt_launch(step) : add_kernel_tuner_launch(step);
        out_["buffers"] = Ordered::object();
        step["args"] = Ordered::array();
        for (const Node& argument : listed(t1_member(&kernel_, "Arguments"))) {
            step["args"].push_back(translate_argument(argument, step["args"].size()));
        }
        if (const Node* shared = t1_member(&kernel_, "SharedMemory");
            problem_ == nullptr && shared != nullptr && to_text(shared->scalar()) != "0") {
            step["args"].push_back({{"local", shared->scalar()}});
        }
        out_["steps"].push_back(std::move(step));
        std::ranges::for_each(listed(t1_member(&kernel_, "ReferenceArguments")),
                              [&](const Node& one) { add_reference(one); });
        add_search();
        return std::move(out_);
    }

private:
    /// A path that is relative to the T1 file, as the program file must write it.
    std::string rebased(std::string path) const {
        std::ranges::replace(path, '\\', '/');
        const fs::path home = space_.file.parent_path();
        return home == folder_ || fs::path(path).is_absolute()
                   ? path
                   : fs::proximate(fs::absolute(home / path), folder_ / ".").string();
    }

    /// Kernel Tuner also looks one folder up, and in the working folder.
    std::string source() const {
        const std::string& name = kernel_.require("KernelFile", R"("saxpy.cl")").text();
        std::error_code error;
        const fs::path home = fs::absolute(space_.file).parent_path();
        for (const fs::path& place : {fs::path(), fs::path(".."), fs::proximate(fs::current_path(), home, error)}) {
            if (fs::is_regular_file(home / place / name, error)) {
                return rebased((place / name).string());
            }
        }
        return rebased(name);
    }

    void add_options() {
        for (const Node& entry : listed(t1_member(&kernel_, "CompilerOptions"))) {
            for (const std::string& word : split_options(entry.text())) {
                const auto starts = [&](std::string_view start) { return word.starts_with(start); };
                const bool is_folder = out_.contains("options") && out_["options"].back() == "-I";
                if (std::ranges::any_of(
                        std::array{"-std=", "--", "-arch", "-use_fast_math", "-lineinfo", "-maxrregcount"}, starts)) {
                    notes_.push_back(fmt::format("the option {} is CUDA's, and is left out", word));
                } else {
                    out_["options"].push_back(is_folder                         ? rebased(word)
                                              : starts("-I") && word.size() > 2 ? "-I" + rebased(word.substr(2))
                                                                                : word);
                }
            }
        }
    }

    const Node& declaration(const space::Parameter& parameter) const {
        const std::span<const Node> all = root_.find("ConfigurationSpace")->find("TuningParameters")->items();
        return *std::ranges::find(all, parameter.name, [](const Node& entry) { return entry.find("Name")->text(); });
    }

    /// A list keeps its expression, unless it repeats a value or KTT would make floats of it.
    void add_parameters() {
        out_["parameters"] = Ordered::object();
        for (const space::Parameter& parameter : space_.space.parameters) {
            const Node& entry = declaration(parameter);
            std::vector<Scalar> values = parameter.values;
            for (Scalar& value : values) {
                const bool is_real = problem_ == nullptr && t1_text(&entry, "Type") == "float" && to_number(value);
                value = is_real ? *to_number(value) : value;
            }
            const std::string text = t1_text(&entry, "Values");
            const bool keeps_text =
                text.find('(') != std::string::npos && expression::Expression(text, {}).evaluate_list({}) == values;
            out_["parameters"][parameter.name] = keeps_text ? Ordered(text) : Ordered(values);
        }
    }

    /// Real files give defaults that are lists, are not among the values, or break a condition.
    void add_default() {
        Bindings config;
        for (const space::Parameter& parameter : space_.space.parameters) {
            const Node* const stated = t1_member(&declaration(parameter), "Default");
            const bool is_value = stated != nullptr && !stated->is_list() && !stated->is_object();
            const auto value =
                std::ranges::find(parameter.values, is_value ? identity(stated->scalar()) : "", identity);
            if (!is_value || value == parameter.values.end()) {
                return;
            }
            config[parameter.name] = *value;
        }
        try {
            if (std::ranges::all_of(space_.space.constraints, [&](const auto& one) { return one.holds(config); })) {
                out_["default"] = config;
            }
        } catch (const expression::EvaluationError&) {
            notes_.emplace_back("a condition fails on its defaults, so the first valid configuration serves");
        }
    }

    /// Empty if the axis is missing.
    std::string stated_size(std::string_view key, std::size_t axis) const {
        const Node* const size = t1_member(t1_member(&kernel_, key), axes.at(axis));
        return size == nullptr ? "" : to_text(size->scalar());
    }

    /// Leaves out the last axes if nothing extends along them.
    static void add_ranges(Ordered& step, std::vector<std::string> global, std::vector<std::string> local,
                           std::size_t least) {
        while (global.size() > least && global.back() == "1" && local.back() == "1") {
            global.pop_back();
            local.pop_back();
        }
        step["global"] = global;
        step["local"] = local;
    }

    void add_ktt_launch(Ordered& step) {
        kernel_.require("GlobalSize", R"({"X": "1024"})");
        kernel_.require("LocalSize", R"({"X": "64"})");
        const std::string type = t1_text(&kernel_, "GlobalSizeType");
        const bool counts_items =
            strcasecmp((type.empty() ? t1_text(&kernel_, "Language") : type).c_str(), "OpenCL") == 0;
        std::vector<std::string> global;
        std::vector<std::string> local;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            const auto size = [&](std::string_view key) {
                return stated_size(key, axis).empty() ? "1" : stated_size(key, axis);
            };
            local.push_back(size("LocalSize"));
            global.push_back(counts_items ? size("GlobalSize") : product({size("GlobalSize"), local.back()}));
        }
        add_ranges(step, global, local, 1);
        notes_.push_back(fmt::format("it has no ProblemSize, so KTT's rule applies: GlobalSize counts work-{}",
                                     counts_items ? "items" : "groups"));
    }

    std::string problem_name(std::size_t axis) const {
        return listed(problem_).size() == 1 ? "problem_size" : axis_name("problem_size", axis);
    }

    /// A parameter named for it, or else LocalSize unless that is filler over unknown names, or else the default.
    std::string block_size(std::size_t axis) {
        const std::string name = axis_name("block_size", axis);
        std::vector<std::string> names;
        std::ranges::transform(space_.space.parameters, std::back_inserter(names), &space::Parameter::name);
        const auto own =
            std::ranges::find_if(names, [&](auto& one) { return strcasecmp(one.c_str(), name.c_str()) == 0; });
        std::string size = own == names.end() ? stated_size("LocalSize", axis) : *own;
        try {
            expression::Expression(size, names);
        } catch (const InputError&) {
            size = axis == 0 ? "256" : "1";
        }
        if (std::ranges::count(names, name) == 0) {
            out_["macros"][name] = size;
        }
        return size;
    }

    /// The macros are those that Kernel Tuner defines.
    void add_kernel_tuner_launch(Ordered& step) {
        const std::span<const Node> problem = listed(problem_);
        if (problem.empty() || problem.size() > axes.size()) {
            problem_->fail("there are {} dimensions; give 1, 2 or 3", problem.size());
        }
        for (std::size_t axis = 0; axis < problem.size(); ++axis) {
            out_[problem[axis].is_text() ? "macros" : "sizes"][problem_name(axis)] = problem[axis].scalar();
        }
        std::vector<std::string> global;
        std::vector<std::string> local(axes.size());
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            local[axis] = block_size(axis);
        }
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            std::vector<std::string> divisors;
            for (const Node& divisor : listed(t1_member(&kernel_, fmt::format("GridDiv{}", axes.at(axis))))) {
                divisors.push_back(to_text(divisor.scalar()));
            }
            const std::string groups = axis >= problem.size()
                                           ? "1"
                                           : fmt::format("ceil_div({}, {})", problem_name(axis),
                                                         divisors.empty() ? local[axis] : product(divisors));
            out_["macros"][axis_name("grid_size", axis)] = groups;
            global.push_back(product({groups == "1" ? groups : axis_name("grid_size", axis), local[axis]}));
        }
        out_["macros"]["kernel_tuner"] = 1;
        add_ranges(step, global, local, problem.size());
        notes_.emplace_back("it has a ProblemSize, so Kernel Tuner's rule applies: GlobalSize is ignored");
    }

    /// Kernel Tuner lets a size read ProblemSize[k], and a parameter's whole list of values, as in max(width).
    Ordered count_of(const Node& size) const {
        if (!size.is_text()) {
            return size.scalar();
        }
        const std::string& text = size.text();
        const std::vector<Token> tokens = tokenize(text);
        std::string formula;
        std::size_t copied = 0;
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            const std::string_view word = tokens[at].text;
            const std::string_view inner = text_at(tokens, at + 2);
            const bool has_argument = among(text_at(tokens, at + 3), {")", "]"});
            const auto parameter = std::ranges::find(space_.space.parameters, inner, &space::Parameter::name);
            std::string replacement;
            std::size_t last = at + 3;
            if (word == "ProblemSize") {
                const bool has_index = text_at(tokens, at + 1) == "[" && has_argument && among(inner, {"0", "1", "2"});
                replacement = problem_name(has_index ? inner.front() - '0' : 0);
                last = has_index ? last : at;
            } else if (among(word, {"max", "min"}) && has_argument && parameter != space_.space.parameters.end()) {
                replacement = to_text(word == "max" ? std::ranges::max(parameter->values, {}, to_number)
                                                    : std::ranges::min(parameter->values, {}, to_number));
            } else {
                continue;
            }
            formula.append(text, copied, word.data() - text.data() - copied).append(replacement);
            copied = tokens[last].text.data() + tokens[last].text.size() - text.data();
            at = last;
        }
        return formula.append(text, copied);
    }

    /// A constant, a generator or a raw file. Both tools cut fractions off for an integer type.
    Ordered content_of(const Node& node, datasets::ElementType type) const {
        const std::string kind = t1_text(&node, "FillType");
        if (kind == "BinaryRaw") {
            return {{"file", rebased(node.require("DataSource", R"("data.bin")").text())}};
        }
        if (kind == "Generator") {
            const std::string formula = to_text(node.require("DataSource", R"("i % 7")").scalar());
            const bool may_be_real = formula.find_first_of("./(") != std::string::npos;
            return type.is_float() || !may_be_real ? formula : "int(" + formula + ")";
        }
        if (!kind.empty() && kind != "Constant") {
            node.find("FillType")->fail("\"{}\" cannot be used here; use Constant, Generator or BinaryRaw", kind);
        }
        const Node* const value = t1_member(&node, "FillValue");
        return value == nullptr ? Ordered(0) : value->is_text() ? count_of(*value) : Ordered(value->scalar());
    }

    /// Kernel Tuner draws from the standard normal, and KTT uniformly from 0 up to the fill value.
    Ordered random_fill(const Node& argument, datasets::ElementType type) const {
        Ordered settings = Ordered::object();
        if (const Node* seed = t1_member(&argument, "RandomSeed")) {
            settings["seed"] = seed->scalar();
        }
        if (problem_ != nullptr && type.is_float()) {
            return {{"normal", settings}};
        }
        if (const Node* bound = t1_member(&argument, "FillValue"); bound != nullptr && bound->number() != 0) {
            settings["low"] = std::min(bound->number(), 0.0);
            settings["high"] = std::max(bound->number(), 0.0);
        }
        return {{"random", settings}};
    }

    Ordered translate_argument(const Node& argument, std::size_t index) {
        const datasets::ElementType type = type_of(argument);
        const Node& memory = argument.require("MemoryType", R"("Vector")");
        if (memory.text() == "Scalar") {
            const Node& value = argument.require("FillValue", "1");
            return {{type.name(), count_of(value)}};
        }
        if (memory.text() == "Local") {
            return {{"local", product({to_text(count_of(argument.require("Size", "256")).get<Scalar>()),
                                       std::to_string(type.bytes())})}};
        }
        if (memory.text() != "Vector") {
            memory.fail("OpenCL has no \"{}\" arguments; use Vector, Scalar or Local", memory.text());
        }
        std::string name = t1_text(&argument, "Name");
        while (name.empty() || out_["buffers"].contains(name)) {
            name += fmt::format("argument_{}", index);
        }
        Ordered& buffer = out_["buffers"][name] = {{"type", type.name()}};
        const std::string kind = t1_text(&argument, "FillType");
        if (kind != "BinaryRaw") {
            buffer["count"] = count_of(argument.require("Size", "1024"));
        }
        buffer["fill"] = kind == "Random" ? random_fill(argument, type) : content_of(argument, type);
        if (const Node* output = t1_member(&argument, "Output");
            output != nullptr && to_number(output->scalar()) == 1) {
            buffer["output"] = true;
        }
        return name;
    }

    void add_reference(const Node& reference) {
        constexpr double usual_threshold = 1e-4;
        const Node& target = reference.require("TargetName", R"("result")");
        if (!out_["buffers"].contains(target.text())) {
            target.fail("no vector argument has the Name \"{}\"; give it to one", target.text());
        }
        Ordered& buffer = out_["buffers"][target.text()];
        const datasets::ElementType type = *datasets::ElementType::parse(buffer["type"].get<std::string>());
        const Ordered content = content_of(reference, type);
        const Node* const stated = t1_member(&reference, "ValidationThreshold");
        const double threshold = stated == nullptr ? usual_threshold : stated->number();
        const std::string method = t1_text(&reference, "ValidationMethod");
        if (!among(method, {"", "SideBySideComparison", "SideBySideRelativeComparison", "AbsoluteDifference"})) {
            reference.find("ValidationMethod")
                ->fail("there is no such method; use SideBySideComparison, SideBySideRelativeComparison or "
                       "AbsoluteDifference");
        }
        if (type.is_float()) {
            buffer["atol"] = method == "SideBySideRelativeComparison" ? usual_threshold : threshold;
            if (method != "SideBySideComparison" && !method.empty()) {
                buffer[method == "AbsoluteDifference" ? "total_error" : "rtol"] = threshold;
            }
        }
        out_["verify"]["expected"][target.text()] = content.is_object() ? content["file"] : Ordered{{"fill", content}};
    }

    void add_search() {
        const auto& [strategy, budget, fraction, seconds] = space_.search;
        const Ordered all{{"strategy", strategy.empty() ? Ordered() : Ordered(strategy)},
                          {"budget", budget},
                          {"fraction", fraction},
                          {"seconds", seconds}};
        for (const auto& wish : all.items()) {
            if (!wish.value().is_null()) {
                out_["search"][wish.key()] = wish.value();
            }
        }
    }

    const Node& root_;
    const Program& space_;
    const fs::path& folder_;
    std::vector<std::string>& notes_;
    const Node& kernel_;
    /// Only Kernel Tuner's dialect has one.
    const Node* problem_;
    Ordered out_;
};

} // namespace

const Node* t1_member(const Node* object, std::string_view key) {
    const Node* const member = object != nullptr && object->is_object() ? object->find(key) : nullptr;
    return member == nullptr || member->is_null() ? nullptr : member;
}

std::string t1_text(const Node* object, std::string_view key) {
    const Node* const member = t1_member(object, key);
    return member != nullptr && member->is_text() ? member->text() : "";
}

const Node* t1_kernel(const Node& root) {
    const Node* const kernel = t1_member(&root, "KernelSpecification");
    return kernel == nullptr ? t1_member(&root, "kernelSpecification") : kernel;
}

std::string translate_t1(const Node& root, const Program& space, const fs::path& folder,
                         std::vector<std::string>& notes) {
    return layout(Translation(root, space, folder, notes).program()) + "\n";
}

} // namespace paretune::program
