#include "tuner/program/draft.hpp"

#include "support/error.hpp"
#include "support/suggest.hpp"
#include "tuner/program/draft_text.hpp"
#include "tuner/program/kernel_habits.hpp"
#include "tuner/program/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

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
          rank_(std::max<std::size_t>(
              habits_.dimensions,
              habits_.extents.size() > 1 || (habits_.loops_over_extent && habits_.steps_by_extent) ? 2 : 1)) {}

    Draft write(const fs::path& source) {
        choose_sizes();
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
        return {std::string(kernel_.name), whole_file(top), advice_};
    }

private:
    /// An image keeps the names of its two extents. Elsewhere it is not known which buffer has which.
    void choose_sizes() {
        const Names bounds(habits_.bounds.begin(), habits_.bounds.begin() + 2);
        const bool is_image =
            habits_.dimensions == 2 && !habits_.loops_over_extent && bounds.size() == 2 && bounds == habits_.extents;
        axes_ = is_image ? Lines{std::string(habits_.bounds[0]), std::string(habits_.bounds[1])} : Lines(rank_, "n");
        const std::array<int, 3> plain = {1 << 20, 1024, 64};
        const std::array<int, 3> looping = {4096, habits_.dimensions == 2 ? 256 : 1024, 64};
        const int extent = (habits_.loops_over_extent ? looping : plain).at(rank_ - 1);
        for (const std::string& name : std::span(axes_).first(is_image ? 2 : 1)) {
            sizes_.push_back(member(name, std::to_string(extent)));
        }
        advice_.push_back(fmt::format("sizes, buffers: every extent is {}, and buffers hold {} random elements; set "
                                      "your real sizes and data",
                                      extent, count()));
    }

    /// The size that an extent of the kernel takes its value from.
    std::string size_for(std::string_view extent) const {
        return std::ranges::count(axes_, extent) != 0 ? std::string(extent) : axes_.front();
    }

    std::string count() const {
        return fmt::format("{}{}", habits_.stride == 1 ? "" : fmt::format("{} * ", habits_.stride),
                           fmt::join(axes_, " * "));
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
            if (size_for(macro.name) != macro.name) {
                sizes_.push_back(member(macro.name, in_quotes(axes_.front())));
            }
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

    void add_buffer(const KernelParameter& parameter, const datasets::ElementType& type) {
        constexpr std::size_t constant_bytes_on_any_device = 64 << 10;
        const bool is_constant = parameter.declaration.starts_with("constant ") ||
                                 parameter.declaration.find("__constant ") != std::string::npos;
        Lines members = {member("type", in_quotes(type.name())),
                         member("count", is_constant ? std::to_string(constant_bytes_on_any_device / type.bytes())
                                                     : in_quotes(count())),
                         member("fill", R"("random")")};
        if (is_constant) {
            advice_.push_back(fmt::format("buffers: {} fills the constant memory; set its count", parameter.name));
        } else if (!parameter.is_const) {
            members.push_back(member("output", "true"));
        } else if (axes_ == Lines{"width", "height"} && habits_.stride == 1 && !std::exchange(takes_image_, true)) {
            members.push_back(member("dataset", "true"));
        }
        buffers_.push_back(member(parameter.name, one_line(members, "{}")));
    }

    void add_argument(const KernelParameter& parameter) {
        const datasets::ElementType type = parameter.type.value_or(datasets::ElementType());
        if (!parameter.type) {
            advice_.push_back(
                fmt::format("the type of \"{}\" is taken as float; correct it, and any count", parameter.declaration));
        }
        if (parameter.kind == KernelParameter::Kind::buffer) {
            add_buffer(parameter, type);
            args_.push_back(in_quotes(parameter.name));
        } else if (parameter.kind == KernelParameter::Kind::local) {
            const std::string items = name_holds(parameter.name, {"bin", "hist"}) ? "256" : group_items();
            args_.push_back(fmt::format(R"({{"local": "{} * {}"}})", type.bytes(), items));
            guessed_values_.emplace_back(parameter.name);
        } else if (habits_.extents.contains(parameter.name) && type.number_bytes() >= 4) {
            args_.push_back(fmt::format(R"({{"{}": "{}"}})", type.name(), size_for(parameter.name)));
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
            std::string items = axes_[axis];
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
    bool takes_image_ = false;
    std::set<std::string, std::less<>> parameter_names_;
    /// For each of them, its size.
    Lines axes_;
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
