#include "tuner/program/draft.hpp"

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/suggest.hpp"
#include "tuner/program/kernel_habits.hpp"
#include "tuner/program/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

std::string in_quotes(std::string_view text) {
    return dump(Json(text));
}

std::string member(std::string_view key, std::string_view value) {
    return fmt::format("{}: {}", in_quotes(key), value);
}

std::string one_line(const Lines& items, std::string_view brackets) {
    return fmt::format("{}{}{}", brackets[0], fmt::join(items, ", "), brackets[1]);
}

std::string block(const Lines& members) {
    return members.empty() ? "{}" : fmt::format("{{\n    {}\n  }}", fmt::join(members, ",\n    "));
}

/// For an integer that is no extent of the problem, a value that is usually safe.
int small_integer(std::string_view name) {
    if (name_holds(name, {"bin"})) {
        return 256;
    }
    if (name_holds(name, {"offset", "start", "base", "first"})) {
        return 0;
    }
    return name_holds(name, {"filter", "kernel", "mask", "window"}) ? 3 : 1;
}

/// Sizes and values are powers of two, so that even a kernel without a bounds check stays inside its buffers.
class Drafter {
public:
    Drafter(const Outline& outline, const Signature& kernel)
        : outline_(outline), kernel_(kernel), macros_(open_macros(outline)),
          habits_(find_habits(outline, kernel, macros_)),
          rank_(std::max<std::size_t>(habits_.dimensions,
                                      habits_.extents.size() > 1 || habits_.loops_over_extent ? 2 : 1)) {}

    Draft write(const fs::path& source) {
        const int extent = rank_ == 1                                             ? 1 << 20
                           : rank_ == 3                                           ? 64
                           : habits_.dimensions == 2 && habits_.loops_over_extent ? 256
                                                                                  : 1024;
        sizes_.push_back(member("n", std::to_string(extent)));
        advice_.push_back(fmt::format("sizes, buffers: every extent is n = {}, and every buffer holds {} random "
                                      "elements; set your real sizes and data",
                                      extent, count()));
        choose_work_group();
        std::ranges::for_each(macros_, [&](const OpenMacro& macro) { add_macro(macro); });
        std::ranges::for_each(kernel_.parameters, [&](const KernelParameter& parameter) { add_argument(parameter); });
        if (!guessed_values_.empty()) {
            advice_.push_back(fmt::format("steps: check the values of {}", fmt::join(guessed_values_, ", ")));
        }
        Lines top = {member("name", in_quotes(kernel_.name)), member("source", in_quotes(source.string())),
                     member("sizes", one_line(sizes_, "{}")), member("parameters", block(parameters_)),
                     member("default", one_line(defaults_, "{}"))};
        if (habits_.dimensions > 1) {
            top.push_back(member("constraints", fmt::format(R"(["{} <= 1024"])", group_items())));
        }
        if (!fixed_macros_.empty()) {
            top.push_back(member("macros", one_line(fixed_macros_, "{}")));
        }
        top.push_back(member("buffers", block(buffers_)));
        top.push_back(member("steps", steps()));
        return {std::string(kernel_.name), fmt::format("{{\n  {}\n}}\n", fmt::join(top, ",\n  ")), advice_};
    }

private:
    std::string count() const {
        return fmt::format("{}{}", habits_.stride == 1 ? "" : fmt::format("{} * ", habits_.stride),
                           fmt::join(Lines(rank_, "n"), " * "));
    }

    std::string group_items() const { return fmt::format("{}", fmt::join(habits_.local, " * ")); }

    void add_parameter(std::string_view name, std::set<std::int64_t> values, std::int64_t start) {
        if (parameter_names_.emplace(name).second) {
            values.insert(start);
            parameters_.push_back(member(name, fmt::format("[{}]", fmt::join(values, ", "))));
            defaults_.push_back(member(name, std::to_string(start)));
        }
    }

    void choose_work_group() {
        const std::array<std::set<std::int64_t>, 3> choices = {{{16, 32, 64, 128, 256}, {4, 8, 16, 32}, {2, 4, 8}}};
        const std::array<std::int64_t, 3> usual = {64, 8, 4};
        const std::size_t last = habits_.dimensions - 1;
        for (std::size_t axis = 0; axis <= last; ++axis) {
            std::string& name = habits_.local[axis];
            if (name.empty()) {
                name = last == 0 ? "WG" : fmt::format("WG_{}", "XYZ"[axis]);
                while (std::ranges::count(outline_.tokens(), name, &Token::text) != 0) {
                    name += '_';
                }
            }
            if (is_identifier(name)) {
                add_parameter(name, habits_.writes_per_group ? std::set<std::int64_t>() : choices.at(last),
                              integer_value(name, outline_).value_or(usual.at(last)));
            } else if (axis == 0) {
                advice_.emplace_back("steps: the source seems to fix the local size; make that a macro to tune it");
            }
        }
        if (habits_.writes_per_group) {
            advice_.emplace_back("parameters: the output seems to hold one result for each work-group, so the group's "
                                 "size is fixed; add a step that combines them, then more values");
        }
    }

    void add_macro(const OpenMacro& macro) {
        if (macro.use == OpenMacro::Use::type) {
            fixed_macros_.push_back(member(macro.name, R"("'float'")"));
            advice_.push_back(fmt::format("macros: {} looks like a type, and is taken as float", macro.name));
        } else if (habits_.extents.contains(macro.name)) {
            sizes_.push_back(member(macro.name, R"("n")"));
        } else if (macro.use == OpenMacro::Use::condition) {
            add_parameter(macro.name, {0, 1}, macro.fallback.value_or(0));
        } else if (small_integer(macro.name) != 1 || name_holds(macro.name, {"radius", "iter"})) {
            fixed_macros_.push_back(
                member(macro.name, std::to_string(macro.fallback.value_or(small_integer(macro.name)))));
            advice_.push_back(fmt::format("macros: {} looks like part of the problem; check its value", macro.name));
        } else if (!parameter_names_.contains(macro.name)) {
            add_parameter(macro.name, {1, 2, 4, 8}, macro.fallback.value_or(1));
            advice_.push_back(fmt::format("parameters: list the values that {} may take", macro.name));
        }
    }

    void add_argument(const KernelParameter& parameter) {
        const datasets::ElementType type = parameter.type.value_or(datasets::ElementType());
        if (!parameter.type) {
            advice_.push_back(
                fmt::format("the type of \"{}\" is taken as float; correct it, and any count", parameter.declaration));
        }
        if (parameter.kind == KernelParameter::Kind::buffer) {
            buffers_.push_back(member(parameter.name,
                                      fmt::format(R"({{"type": "{}", "count": "{}", "fill": "random"{}}})", type.name(),
                                                  count(), parameter.is_const ? "" : R"(, "output": true)")));
            args_.push_back(in_quotes(parameter.name));
        } else if (parameter.kind == KernelParameter::Kind::local) {
            const std::string items = name_holds(parameter.name, {"bin", "hist"}) ? "256" : group_items();
            args_.push_back(fmt::format(R"({{"local": "{} * {}"}})", type.bytes(), items));
            guessed_values_.emplace_back(parameter.name);
        } else if (habits_.extents.contains(parameter.name) && type.number_bytes() >= 4) {
            args_.push_back(fmt::format(R"({{"{}": "n"}})", type.name()));
        } else {
            const int value = type.number_bytes() == 1 ? 1 : small_integer(parameter.name);
            args_.push_back(
                fmt::format(R"({{"{}": {}}})", type.name(), type.is_float() ? "0.5" : std::to_string(value)));
            guessed_values_.emplace_back(parameter.name);
        }
    }

    std::string steps() const {
        Lines global;
        Lines local;
        for (std::size_t axis = 0; axis < habits_.dimensions; ++axis) {
            std::string items = "n";
            for (const std::string_view factor : habits_.coarsening[axis]) {
                items = fmt::format("ceil_div({}, {})", items, factor);
            }
            const std::string& size = habits_.local[axis];
            global.push_back(in_quotes(fmt::format("round_up({}, {})", items, size)));
            local.push_back(is_identifier(size) ? in_quotes(size) : size);
        }
        return fmt::format("[\n    {{\"kernel\": {}, \"global\": {}, \"local\": {},\n     \"args\": {}}}\n  ]",
                           in_quotes(kernel_.name), one_line(global, "[]"), one_line(local, "[]"),
                           one_line(args_, "[]"));
    }

    const Outline& outline_;
    const Signature& kernel_;
    std::vector<OpenMacro> macros_;
    KernelHabits habits_;
    /// How many extents multiply to a buffer's count.
    std::size_t rank_;
    std::set<std::string, std::less<>> parameter_names_;
    Lines sizes_, parameters_, defaults_, fixed_macros_, buffers_, args_, guessed_values_, advice_;
};

void require_plain_signature(const fs::path& source, const Signature& kernel) {
    if (!kernel.reliable) {
        throw InputError("{}: a macro or an #if hides the arguments of {}; write the program file by hand, as "
                         "docs/programs.md shows",
                         source.string(), kernel.name);
    }
    for (const KernelParameter& parameter : kernel.parameters) {
        if (parameter.kind == KernelParameter::Kind::opaque) {
            throw InputError("{}: {} takes \"{}\", but images, samplers and pipes cannot be passed; take a buffer",
                             source.string(), kernel.name, parameter.declaration);
        }
    }
}

} // namespace

Draft draft_program(const fs::path& source, std::string_view kernel, const fs::path& folder) {
    SourceBundle bundle(source.parent_path(), {});
    bundle.add(source.filename());
    const Outline outline(bundle.text(), {});
    if (outline.kernels().empty()) {
        throw InputError("{}: it defines no OpenCL kernel; name a file that holds \"kernel void NAME(...)\"",
                         source.string());
    }
    Lines names;
    for (const Signature& signature : outline.kernels()) {
        names.emplace_back(signature.name);
    }
    const auto chosen = kernel.empty() ? names.begin() : std::ranges::find(names, kernel);
    if (chosen == names.end()) {
        throw InputError("{}: it defines no kernel \"{}\"; {}", source.string(), kernel, suggest(kernel, names));
    }
    const Signature& signature = outline.kernels()[chosen - names.begin()];
    require_plain_signature(source, signature);
    const fs::path way = fs::relative(fs::absolute(source).parent_path(), fs::absolute(folder / "."));
    Draft draft = Drafter(outline, signature).write((way / source.filename()).lexically_normal());
    std::erase(names, draft.kernel);
    if (kernel.empty() && !names.empty()) {
        draft.advice.push_back(
            fmt::format("steps: the source also has {}; add steps, or choose with --kernel", fmt::join(names, ", ")));
    }
    return draft;
}

} // namespace paretune::program
