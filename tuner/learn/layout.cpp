#include "tuner/learn/layout.hpp"

#include "support/random.hpp"
#include "support/suggest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <unordered_set>

namespace paretune::learn {
namespace {

using Role = Column::Role;

/// Text with more values than this names things; it does not describe them.
constexpr std::size_t most_levels = 16;
constexpr std::size_t most_features = 200;

const Column& column_named(const Sheet& sheet, std::string_view option, const std::string& name) {
    const auto found = std::ranges::find(sheet.columns, name, &Column::name);
    if (found == sheet.columns.end()) {
        std::vector<std::string> names;
        std::ranges::transform(sheet.columns, std::back_inserter(names), &Column::name);
        throw InputError("{} {}: {} has nothing of that name; {}", option, name, sheet.name, suggest(name, names));
    }
    return *found;
}

std::size_t count_distinct(std::span<const Column* const> columns, std::size_t rows) {
    std::unordered_set<std::uint64_t> seen;
    for (std::size_t row = 0; row < rows; ++row) {
        seen.insert(hash_row(columns, row));
    }
    return seen.size();
}

bool has(const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::count(names, name) > 0;
}

void check_names(const Sheet& sheet, const Question& question) {
    for (const std::string& name : question.ignored) {
        column_named(sheet, "--ignore", name);
    }
    for (const std::string& name : question.features) {
        const Column& column = column_named(sheet, "--feature", name);
        if (has(question.chosen, name) || name == question.metric) {
            throw InputError("--feature {}: that is what is chosen or judged, so it is not known beforehand", name);
        }
        if (name != sheet.device_column && column.is_text() && column.levels.size() > most_levels) {
            throw InputError("--feature {}: text may have {} values at most; describe it by numbers", name,
                             most_levels);
        }
    }
}

void find_choices(const Sheet& sheet, const Question& question, Layout& layout) {
    for (const std::string& name : question.chosen) {
        const Column& column = column_named(sheet, "--choose", name);
        auto& list = column.role == Role::measurement ? layout.costs : layout.chosen;
        if (std::ranges::count(list, &column) == 0) {
            list.push_back(&column);
        }
    }
    if (!layout.costs.empty()) {
        if (layout.costs.size() == 1 || !layout.chosen.empty()) {
            throw InputError("--choose {}: that is a measurement; choose between two or more of those, or else "
                             "choose parameters",
                             layout.costs.front()->name);
        }
        return;
    }
    if (question.chosen.empty() || question.chosen == std::vector{sheet.device_column}) {
        for (const Column& column : sheet.columns) {
            if (column.role == Role::parameter && !has(question.features, column.name) &&
                !has(question.ignored, column.name)) {
                layout.chosen.push_back(&column);
            }
        }
    }
    if (layout.chosen.empty()) {
        throw InputError("{}: nothing is left to choose; name the column that says what ran with --choose", sheet.name);
    }
    layout.costs = {&column_named(sheet, question.maximize ? "--maximize" : "--minimize", question.metric)};
}

bool is_constrained(const Sheet& sheet, const std::string& name) {
    return std::ranges::any_of(sheet.rules.constraints, [&](const expression::Expression& constraint) {
        return has(sheet.rules.names_behind(constraint), name);
    });
}

/// Text with nearly as many values as there are points could only be learned by heart. Like a label, it stays only
/// if the other features leave some points alike.
void drop_idle_labels(const Sheet& sheet, const Question& question, Layout& layout) {
    const std::size_t rows = sheet.states.size();
    if (std::ranges::none_of(layout.features, &Column::is_text)) {
        return;
    }
    const std::size_t points = count_distinct(layout.keys, rows);
    for (const Column* column : std::vector(layout.features)) {
        const bool is_label =
            column->role == Role::label || (column->is_text() && !is_constrained(sheet, column->name) &&
                                            column->levels.size() * column->levels.size() > points);
        if (is_label && !has(question.features, column->name)) {
            std::vector<const Column*> others = layout.features;
            std::erase(others, column);
            if (count_distinct(others, rows) == count_distinct(layout.features, rows)) {
                layout.features = std::move(others);
            }
        }
    }
}

} // namespace

std::uint64_t hash_row(std::span<const Column* const> columns, std::size_t row) {
    std::uint64_t hash = 0;
    for (const Column* column : columns) {
        hash = Random(hash ^ std::bit_cast<std::uint64_t>(column->values[row] + 0.0)).bits();
    }
    return hash;
}

Layout::Layout(const Sheet& sheet, const Question& question) {
    check_names(sheet, question);
    find_choices(sheet, question, *this);
    const std::size_t rows = sheet.states.size();
    for (const Column& column : sheet.columns) {
        const bool is_named = has(question.features, column.name);
        if (std::ranges::count(chosen, &column) > 0 || (column.role == Role::measurement && !is_named)) {
            continue;
        }
        if (column.name == sheet.device_column && !has(question.ignored, column.name)) {
            device = &column;
            continue;
        }
        const bool has_many = column.is_text() && column.levels.size() > most_levels;
        const bool is_unused = has_many || has(question.ignored, column.name);
        // A serial number would make a point of each row.
        if (is_unused && !chosen.empty() && count_distinct(std::array{&column}, rows) == rows) {
            continue;
        }
        if (column.role != Role::measurement) {
            keys.push_back(&column);
        }
        if (!has_many) {
            features.push_back(&column);
        }
    }
    drop_idle_labels(sheet, question, *this);
    if (features.size() > most_features) {
        throw InputError("{}: that makes over {} features; leave some columns out", sheet.name, most_features);
    }
}

} // namespace paretune::learn
