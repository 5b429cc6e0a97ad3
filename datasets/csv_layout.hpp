#pragma once

#include "datasets/table.hpp"

namespace paretune::datasets {

/// Where the numbers stand in a CSV file.
struct CsvLayout {
    char separator = ',';
    /// Whether "1,5" is a number and "1.5" is not.
    bool decimal_comma = false;
    /// The first that holds data.
    std::size_t line = 1;
    /// The most cells in a row.
    std::size_t width = 0;
    /// Empty if there are none.
    std::vector<std::string> headings;
    /// The ones to read, from 0.
    std::vector<std::size_t> columns;
    std::vector<std::string> notes;

    /// Nothing unless the cell is a finite number.
    std::optional<double> number(std::string_view cell) const;
    /// For a message: its number from 1, and its heading.
    std::string column_name(std::size_t column) const;
};

/// Judges by the first rows. Throws InputError, without the file's name.
CsvLayout find_layout(std::string_view text, const TableChoice& choice);

/// A row that starts with #, which may yet be a heading.
bool is_comment(std::span<const std::string> cells);

} // namespace paretune::datasets
