#include "tuner/program/kernel_habits.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

using Tokens = std::span<const Token>;

/// Every device can run a work-group of this size.
constexpr std::int64_t safe_group_size = 256;
constexpr std::int64_t longest_stride = 32;

std::string lower_case(std::string_view name) {
    std::string lower(name);
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    return lower;
}

/// 0, 1 or 2 for a name such as BLOCK_Y.
std::optional<std::size_t> axis_in_name(std::string_view name) {
    const std::string lower = lower_case(name);
    return lower.ends_with("_x") || lower.ends_with("_y") || lower.ends_with("_z")
               ? std::optional<std::size_t>(lower.back() - 'x')
               : std::nullopt;
}

bool names_coarsening(std::string_view name) {
    return name_holds(name, {"items", "per_thread", "per_item", "per_wi", "wpt", "coars"});
}

bool names_work_group(std::string_view name) {
    return !names_coarsening(name) && name_holds(name, {"block_size", "blocksize", "block_dim", "wg", "group_size",
                                                        "workgroup", "local_size", "threads"});
}

bool names_extent(std::string_view name) {
    if (name_holds(name, {"filter", "kernel", "mask", "window", "tile", "block", "group", "local", "bin", "iter",
                          "step", "vec", "chunk", "wg"}) ||
        names_coarsening(name)) {
        return false;
    }
    return among(lower_case(name),
                 {"n", "m", "k", "w", "h", "nx", "ny", "nz", "ni", "nj", "nk", "lda", "ldb", "ldc"}) ||
           name_holds(name, {"size", "len", "count", "num", "width", "height", "depth", "row", "col", "dim", "pitch"});
}

/// The axis that a call of `function` at `at` asks for.
std::optional<std::size_t> axis_asked(Tokens tokens, std::size_t at, std::string_view function) {
    const std::string_view axis = text_at(tokens, at + 2);
    return text_at(tokens, at) == function && among(axis, {"0", "1", "2"}) ? std::optional<std::size_t>(axis[0] - '0')
                                                                           : std::nullopt;
}

class HabitSearch {
public:
    HabitSearch(const Outline& outline, const Signature& kernel, std::span<const OpenMacro> macros)
        : outline_(outline), kernel_(kernel), tokens_(kernel.tokens) {
        for (const OpenMacro& macro : macros) {
            if (macro.use == OpenMacro::Use::number) {
                macros_.insert(macro.name);
            }
        }
    }

    KernelHabits run() {
        find_indices();
        find_extents();
        habits_.local.resize(habits_.dimensions);
        if (!take_required_group() && !take_named_group()) {
            take_local_array();
        }
        find_coarsening();
        return habits_;
    }

private:
    void find_indices() {
        Names group_indices;
        for (std::size_t at = 0; at < tokens_.size(); ++at) {
            const std::optional<std::size_t> item = axis_asked(tokens_, at, "get_global_id");
            const std::optional<std::size_t> group = axis_asked(tokens_, at, "get_group_id");
            habits_.dimensions = std::max(habits_.dimensions, item.value_or(group.value_or(0)) + 1);
            if (text_at(tokens_, at - 1) == "=" && item) {
                indices_.emplace(text_at(tokens_, at - 2), *item);
            } else if (text_at(tokens_, at - 1) == "=" && group && text_at(tokens_, at + 4) == ";") {
                group_indices.insert(text_at(tokens_, at - 2));
            }
            const std::size_t after = at + (group ? 4 : 1);
            if ((group || group_indices.contains(tokens_[at].text)) && text_at(tokens_, at - 1) == "[" &&
                text_at(tokens_, after) == "]" && text_at(tokens_, after + 1) == "=") {
                habits_.writes_per_group = true;
            }
        }
    }

    void find_extents() {
        Names candidates = macros_;
        for (const KernelParameter& parameter : kernel_.parameters) {
            if (parameter.kind == KernelParameter::Kind::value && !parameter.type->is_float()) {
                candidates.insert(parameter.name);
            }
        }
        for (std::size_t at = 0; at < tokens_.size(); ++at) {
            const std::string_view name = tokens_[at].text;
            const std::string_view last = text_at(tokens_, at - 1);
            const bool bounds_index =
                (last == "<" && indices_.contains(text_at(tokens_, at - 2))) ||
                (last == "=" && text_at(tokens_, at - 2) == ">" && indices_.contains(text_at(tokens_, at - 3)));
            if (candidates.contains(name) && (names_extent(name) || (bounds_index && !macros_.contains(name)))) {
                habits_.extents.insert(name);
            }
            if (habits_.extents.contains(name) && bounds_index) {
                habits_.bounds.at(indices_.at(text_at(tokens_, at - (last == "<" ? 2 : 3)))) = name;
            }
            if (habits_.extents.contains(name) &&
                (among(last, {"*", "+"}) || among(text_at(tokens_, at + 1), {"*", "+"}) ||
                 (last == "=" && text_at(tokens_, at - 2) == "+") ||
                 (among(last, {"(", ","}) && among(text_at(tokens_, at + 1), {",", ")"})))) {
                habits_.steps_by_extent = true;
            }
            // As in "for (int k = 0; k < n".
            if (habits_.extents.contains(name) && last == "<" && text_at(tokens_, at - 3) == ";" &&
                text_at(tokens_, at - 4) == "0") {
                habits_.loops_over_extent = true;
            }
        }
    }

    /// An open macro's name, a number's digits, or "".
    std::string group_size(std::string_view word, std::int64_t most) const {
        if (macros_.contains(word)) {
            return habits_.extents.contains(word) || name_holds(word, {"bin"}) ? "" : std::string(word);
        }
        const std::optional<std::int64_t> value = integer_value(word, outline_);
        return value > 0 && value <= most ? std::to_string(*value) : "";
    }

    bool take_required_group() {
        // The attribute may stand before the `kernel` keyword.
        const std::size_t start = tokens_.data() - outline_.tokens().data();
        const Tokens all = outline_.tokens();
        const std::size_t first = text_at(all, start - 1) == ")" ? start - std::min<std::size_t>(start, 10) : start;
        for (std::size_t at = first; at < all.size() && all[at].text != "{"; ++at) {
            if (all[at].text == "reqd_work_group_size") {
                for (std::size_t axis = 0; axis < habits_.dimensions; ++axis) {
                    habits_.local[axis] = group_size(text_at(all, at + 2 + 2 * axis), 4 * safe_group_size);
                }
                return true;
            }
        }
        return false;
    }

    bool take_named_group() {
        bool found = false;
        for (const std::string_view name : macros_) {
            for (std::size_t axis = 0; axis < habits_.dimensions && names_work_group(name); ++axis) {
                if (axis_in_name(name).value_or(axis) == axis) {
                    habits_.local[axis] = name;
                    found = true;
                }
            }
        }
        return found;
    }

    /// As in "local float tile[TILE][TILE]", which has a place for each work-item.
    void take_local_array() {
        for (std::size_t at = 0; at < tokens_.size(); ++at) {
            const bool is_square = text_at(tokens_, at + 6) == "[" || text_at(tokens_, at + 5) == "*";
            if (among(tokens_[at].text, {"local", "__local"}) && text_at(tokens_, at + 3) == "[" &&
                is_square == (habits_.dimensions > 1)) {
                std::ranges::fill(habits_.local,
                                  group_size(text_at(tokens_, at + 4), is_square ? 32 : safe_group_size));
                return;
            }
        }
    }

    void find_stride(const std::map<std::string_view, std::size_t>& index_factors) {
        const auto note = [&](std::string_view word) {
            const std::optional<std::int64_t> factor = macros_.contains(word) ? 1 : integer_value(word, outline_);
            habits_.stride = factor > habits_.stride && factor <= longest_stride ? *factor : habits_.stride;
        };
        for (const auto& [factor, axis] : index_factors) {
            note(factor);
        }
        for (const Token& token : tokens_) {
            if (token.text.starts_with("vload") || token.text.starts_with("vstore")) {
                note(token.text.substr(token.text.find_last_not_of("0123456789") + 1));
            }
        }
    }

    void find_coarsening() {
        std::map<std::string_view, std::size_t> axes;
        for (std::size_t at = 0; at < tokens_.size(); ++at) {
            const auto index = indices_.find(tokens_[at].text);
            const std::optional<std::size_t> called = axis_asked(tokens_, at, "get_global_id");
            const std::size_t after = at + (called ? 4 : 1);
            if ((called || index != indices_.end()) &&
                (text_at(tokens_, after) == "*" || text_at(tokens_, at - 1) == "*")) {
                axes.emplace(text_at(tokens_, text_at(tokens_, after) == "*" ? after + 1 : at - 2),
                             called ? *called : index->second);
            }
        }
        find_stride(axes);
        habits_.coarsening.resize(habits_.dimensions);
        for (const std::string_view name : macros_) {
            const std::size_t axis = axes.contains(name) ? axes[name] : axis_in_name(name).value_or(0);
            if ((axes.contains(name) || names_coarsening(name)) && axis < habits_.dimensions &&
                !habits_.extents.contains(name) && std::ranges::count(habits_.local, name) == 0) {
                habits_.coarsening[axis].push_back(name);
            }
        }
    }

    const Outline& outline_;
    const Signature& kernel_;
    Tokens tokens_;
    Names macros_;
    /// The variables set from get_global_id, with their axes.
    std::map<std::string_view, std::size_t> indices_;
    KernelHabits habits_;
};

} // namespace

KernelHabits find_habits(const Outline& outline, const Signature& kernel, std::span<const OpenMacro> macros) {
    return HabitSearch(outline, kernel, macros).run();
}

bool name_holds(std::string_view name, std::initializer_list<std::string_view> parts) {
    const std::string lower = lower_case(name);
    return std::ranges::any_of(parts, [&](std::string_view part) { return lower.find(part) != std::string::npos; });
}

} // namespace paretune::program
