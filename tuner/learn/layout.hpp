#pragma once

#include "tuner/learn/sheet.hpp"

namespace paretune::learn {

/// What each column of a sheet is for, under one question.
struct Layout {
    /// Throws InputError.
    Layout(const Sheet& sheet, const Question& question);

    /// Each of its values gets a selector of its own.
    const Column* device = nullptr;
    /// Their values make a choice. With none, each of `costs` is one.
    std::vector<const Column*> chosen;
    std::vector<const Column*> costs;
    /// Rows that agree on these belong to one point.
    std::vector<const Column*> keys;
    std::vector<const Column*> features;
};

/// Equal for rows that agree on all the columns.
std::uint64_t hash_row(std::span<const Column* const> columns, std::size_t row);

} // namespace paretune::learn
